"""`audit`: what is wrong with rationales, found with no training."""
