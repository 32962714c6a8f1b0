"""REVELIO: long answers with a walk through a graph."""
