"""Answer a question with a plan: a short typed program that the graph runs."""
