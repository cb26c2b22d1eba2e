"""The peers of the applied models."""
