"""`study`: the papers' experiments, each a list of cached jobs."""
