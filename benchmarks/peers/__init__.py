"""The same jobs without ppl, as fast as we know how to write them."""
