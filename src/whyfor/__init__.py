"""Make explanations, and test whether they are worth anything."""
