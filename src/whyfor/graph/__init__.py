"""The graph store, and linking questions to it."""
