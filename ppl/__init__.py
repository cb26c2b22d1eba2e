"""ppl: a small language for Monte Carlo questions."""
