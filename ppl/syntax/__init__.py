"""Text to syntax tree."""

from ppl.syntax.parser import parse

__all__ = ["parse"]
