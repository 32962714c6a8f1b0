"""`cache`: what lies under WHYFOR_HOME, and pruning it."""
