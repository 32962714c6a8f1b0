"""`compare`: which of several rationale columns helps more."""
