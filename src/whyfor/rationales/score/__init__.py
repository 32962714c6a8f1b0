"""TREU: how much rationales help a fine-tuned model."""
