"""Synthetic samples, and `demo`, which runs on them."""
