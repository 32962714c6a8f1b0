"""Paths with no trained model: looked up in a graph, by what the question means."""
