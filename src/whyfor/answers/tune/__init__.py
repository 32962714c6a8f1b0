"""`tune`: a search for the settings of `train`."""
