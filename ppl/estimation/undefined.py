"""Explaining an undefined sample: which operation made the NaN, and from what.

The sample is run again with each operation wrapped, so that a fresh NaN carries the operation's
number and the leading digits of its argument in its payload, and passes them on.
"""

from __future__ import annotations

import dataclasses
import struct
from collections.abc import Callable, Sequence

import numpy as np

from ppl.backend import load
from ppl.backend.program import Block, Program
from ppl.errors import ModelError, Span
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.model import Graph, variables_of
from ppl.graph.node import Node, Value, view
from ppl.graph.ops import F64, OPS, U64
from ppl.graph.walk import order, rebuild, rewrite

_QUIET_NAN = 0x7FF8 << 48
_DIGIT_BITS = 31
_MOST_SHOWN = 8
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "^"}
_NAMES = {"arcsin": "asin", "arccos": "acos", "remainder": "mod"}


def explain_undefined(
    graph: Graph,
    roots: Sequence[Node],
    lower: Callable[[Sequence[Node]], list[Node]],
    block: Block,
    sample: int,
    span: Span,
) -> ModelError:
    """The error for `sample` of `block`, in which one of `roots` is NaN. `span` is a last resort."""
    suspects: list[Node] = []
    draws = {node.attr[0]: node for node in order(roots) if node.op == "draw"}
    shown = [v for v in variables_of(roots) if not v.loops and v.law.size is None][:_MOST_SHOWN]
    marked = rewrite(roots, lambda node, args: _mark(node, args, suspects))
    columns = lower([*marked, *(draws[variable] for variable in shown)])
    start = sample - sample % GROUP_SIZE
    again = dataclasses.replace(block, start=start, count=sample - start + 1, keep=True)
    output = load(Program(columns=tuple(columns))).run(again)
    assert output.columns is not None
    values = output.columns[:, -1]

    message = "the result is undefined"
    for bits in values[: len(roots)][np.isnan(values[: len(roots)])].view(np.uint64).tolist():
        if number := (bits & (1 << 51) - 1) >> _DIGIT_BITS:
            node = suspects[number - 1]
            (argument,) = struct.unpack("d", struct.pack("Q", bits << 64 - _DIGIT_BITS & 2**64 - 1))
            message = _cause(node, argument)
            span = node.attr[0].span if node.op == "draw" else graph.sites.get(node.id, (span,))[0]
            break
    where = ", ".join(
        f"{v.name} = {x:.6g}" for v, x in zip(shown, values[len(roots) :], strict=True)
    )
    advice = "truncate the input, or guard this with `if ... then ... else` or a condition"
    return ModelError(message, span, f"in the sample with {where}\n{advice}" if where else advice)


def _mark(node: Node, args: list[Node], suspects: list[Node]) -> Value:
    passes_payloads = node.op in ("where", "branch")
    if node.dtype != F64 or passes_payloads or node.op not in (*OPS, "draw", "opaque"):
        return None
    value = rebuild(node, args)
    floats = [arg for arg in args if arg.dtype == F64]
    suspects.append(node)
    argument = args[2] if node.op == "checked" else floats[0] if floats else value
    label = _QUIET_NAN | len(suspects) << _DIGIT_BITS
    fresh = view(view(argument, U64) >> 64 - _DIGIT_BITS | label, F64)
    cause = fresh
    for arg in reversed(floats):
        cause = np.where(np.isnan(arg), arg, cause)
    if node.op == "checked":  # an index out of range reads garbage, which is not the cause
        cause = np.where(~args[1] & ~np.isnan(argument), fresh, cause)
    return np.where(np.isnan(value), cause, value)


def _cause(node: Node, argument: float) -> str:
    shown = f"{argument:.5g}"
    if node.op == "checked":
        return str(node.attr).replace("{}", shown)
    if node.op == "draw":
        return f"`{node.attr[0].name}` could not be drawn from {node.attr[0].law}"
    if node.op == "opaque":
        return f"this function returned NaN for {shown}"
    if node.op == "power":
        return f"{shown} to a power that is not a whole number is undefined"
    if node.op in _SIGNS:
        return f"`{_SIGNS[node.op]}` is undefined here: its left side is {shown}, and its right side is zero or infinite too"
    name = node.attr if node.op == "special" else _NAMES.get(node.op, node.op)
    return f"{name}({shown}{', …' * (len(node.args) > 1)}) is undefined"
