"""`convert`: any rows in the unified format."""
