"""Text to syntax tree."""

from ppl.syntax.parser import parse, parse_expression

__all__ = ["parse", "parse_expression"]
