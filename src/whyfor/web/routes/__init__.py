"""Each view's pages and JSON routes."""
