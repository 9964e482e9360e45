"""Runs agents live over many cases, with writes held back, and sets the results side by side."""
