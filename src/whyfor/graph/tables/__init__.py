"""Databases, and other tables whose rows are things: each row becomes a node."""
