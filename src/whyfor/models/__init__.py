"""Pretrained models: finding, loading and running them."""
