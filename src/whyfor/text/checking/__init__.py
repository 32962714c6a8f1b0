"""Find the answer that a text ends on, and compare it with the gold one as one kind of value."""
