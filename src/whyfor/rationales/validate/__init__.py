"""`whyfor validate`: how well each signal agrees with ratings."""
