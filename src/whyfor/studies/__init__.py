"""The papers' experiments, each a list of cached jobs; and the search for settings."""
