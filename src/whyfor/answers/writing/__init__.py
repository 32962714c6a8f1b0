"""Answers that a chat model writes from the facts on a question's paths."""
