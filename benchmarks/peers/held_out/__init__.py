"""The peers of the held-out models."""
