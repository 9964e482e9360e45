"""The agent file: its model, reader and validation. No I/O."""
