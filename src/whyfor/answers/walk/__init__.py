"""REVELIO: a T5 or BART that walks the graph while it answers."""
