"""Blocks that behave as AutoGPT's do, under its pin names. Every module here is imported at each start."""
