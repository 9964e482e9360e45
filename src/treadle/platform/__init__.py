"""Use cases: wires the engine to the store, the services and the blocks."""
