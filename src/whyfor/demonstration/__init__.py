"""`demo`: a first result, on the samples inside the package."""
