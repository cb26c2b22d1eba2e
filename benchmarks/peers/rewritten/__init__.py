"""The peers of the rewritten models."""
