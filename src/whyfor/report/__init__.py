"""Results as text, pages, figures and tables."""
