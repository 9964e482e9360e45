"""Runs as tests: recording them, and replaying them offline."""
