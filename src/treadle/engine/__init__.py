"""The dataflow machine and the runner that drives it against a journal."""
