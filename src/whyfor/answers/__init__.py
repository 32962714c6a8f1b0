"""Answers from a graph: finders that give paths, a writer that words them, and their evaluation."""
