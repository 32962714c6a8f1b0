"""Edges as plain sentences."""

from whyfor.graph.wording import sentences

__all__ = ["sentences"]
