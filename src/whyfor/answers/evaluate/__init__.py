"""`evaluate`: how good a model's answers are, and whether its paths matter."""
