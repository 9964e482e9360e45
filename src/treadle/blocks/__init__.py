"""The built-in blocks. Every module here is found through the `treadle.blocks` entry point."""
