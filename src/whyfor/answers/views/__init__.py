"""An answer as the terminal, the drawing and the page show it."""
