"""Text from a chat model, on this machine or behind an OpenAI-compatible server."""
