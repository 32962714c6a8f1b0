"""Measures of answers and of paths."""
