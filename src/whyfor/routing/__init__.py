"""Answers that are nodes: choose a route of relations, and follow it from the topic."""
