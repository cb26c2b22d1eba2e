"""Syntax tree to sampling graph: names, constants, arrays and loops."""

from ppl.compiler.model import compile_model

__all__ = ["compile_model"]
