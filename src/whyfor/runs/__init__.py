"""The run cache."""
