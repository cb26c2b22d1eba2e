"""Explaining an undefined sample: which operation made the NaN, and from what.

The sample is run again with each operation wrapped, so that a fresh NaN carries the operation's
number and the leading digits of its argument in its payload, and passes them on.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ppl.backend import load
from ppl.backend.program import Block, Program
from ppl.errors import ModelError, Span
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.model import Graph
from ppl.graph.node import Node, Value, view
from ppl.graph.ops import F64, OPS, U64
from ppl.graph.walk import order, rebuild, rewrite

_QUIET_NAN = 0x7FF8 << 48
_DIGIT_BITS = 31
_MOST_SHOWN = 8
_ADVICE = "truncate the input, or guard this with `if ... then ... else` or a condition"
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_NAMES = {"arcsin": "asin", "arccos": "acos", "remainder": "mod"}


def explain_undefined(
    graph: Graph,
    roots: Sequence[Node],
    lower: Callable[[Sequence[Node]], list[Node]],
    block: Block,
    sample: int,
    span: Span,
) -> ModelError:
    """The error for `sample` of `block`, where one of `roots` is NaN. `span` is a last resort."""
    start = sample - sample % GROUP_SIZE
    again = dataclasses.replace(block, start=start, count=sample - start + 1, keep=True)

    def replay(nodes: Sequence[Node]) -> np.ndarray:
        columns = load(Program(columns=tuple(lower(nodes)))).run(again).columns
        assert columns is not None
        return np.ascontiguousarray(columns[:, -1])

    culprit, argument = _trace(roots, replay)
    if culprit is None:
        return ModelError("the result is undefined", span)
    message, hint = _cause(culprit, argument), _ADVICE
    span = graph.sites.get(culprit.id, (span,))[0]
    if culprit.op == "draw":
        span, hint = culprit.attr[0].span, ""
        inner, argument = _trace(lower(roots), replay)
        if inner is not None and inner.op == "checked":
            message += f": {_cause(inner, argument)}"

    # The inputs behind the culprit come first. One in a loop is read in the pass that failed.
    draws = [n for n in order([culprit, *roots]) if n.op == "draw" and n is not culprit]
    draws = [n for n in draws if n.attr[0].law.size is None]
    fixed = [n for n in draws if not n.attr[0].loops][:_MOST_SHOWN]
    shown = [f"{n.attr[0].name} = {x:.6g}" for n, x in zip(fixed, replay(fixed), strict=True)]
    causes = culprit.args[1:] if culprit.op == "checked" else culprit.args
    behind = {n.id for n in order(causes, lambda n: n.op != "fold")}
    for node in [n for n in draws if n.attr[0].loops and n.id in behind][:3]:
        value, position = (_trace(roots, replay, {culprit.id: x})[1] for x in (node, node.args[0]))
        if position >= 0:
            shown.append(f"{node.attr[0].name} = {value:.5g} (pass {position + 1:.0f})")
    where = f"in the sample with {', '.join(shown)}" if shown else ""
    return ModelError(message, span, "\n".join(filter(None, [where, hint])))


def _trace(
    roots: Sequence[Node],
    replay: Callable[[Sequence[Node]], np.ndarray],
    carried: Mapping[int, Node] = {},
) -> tuple[Node | None, float]:
    """The node that made the NaN, and its argument, or what `carried` gives for its id."""
    suspects: list[Node] = []

    def mark(node: Node, args: list[Node]) -> Value:
        keeps_payloads = node.op in ("where", "branch")
        if node.dtype != F64 or keeps_payloads or node.op not in (*OPS, "draw", "opaque"):
            return None
        suspects.append(node)
        return _marked(node, args, len(suspects), carried.get(node.id))

    values = replay(rewrite(roots, mark))
    for bits in values[np.isnan(values)].view(np.uint64).tolist():
        if number := (bits & (1 << 51) - 1) >> _DIGIT_BITS:
            digits = np.uint64(bits << 64 - _DIGIT_BITS & 2**64 - 1)
            return suspects[number - 1], float(digits.view(np.float64))
    return None, np.nan


def _marked(node: Node, args: list[Node], number: int, carried: Node | None) -> Value:
    value: Value = rebuild(node, args)
    floats: list[Value] = [arg for arg in args if arg.dtype == F64]
    argument: Value = args[2] if node.op == "checked" else floats[0] if floats else value
    digits = view(argument if carried is None else carried, U64) >> 64 - _DIGIT_BITS
    cause = fresh = view(digits | _QUIET_NAN | number << _DIGIT_BITS, F64)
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
        right = "0" if (node.op == "multiply") != (argument == 0) else "an infinity"
        return f"{shown} {_SIGNS[node.op]} {right} is undefined"
    name = node.attr if node.op == "special" else _NAMES.get(node.op, node.op)
    return f"{name}({shown}{', …' * (len(node.args) > 1)}) is undefined"
