"""`explain`: graph paths as rationales."""
