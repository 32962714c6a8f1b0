"""Backbones, and the one fine-tuning loop."""
