"""`select`: which rows to keep."""
