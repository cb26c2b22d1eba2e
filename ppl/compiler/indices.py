"""What is known of an index while compiling: `t - 1` is one less than `t`, and lies in 0..63."""

from __future__ import annotations

import math
from typing import NamedTuple

from ppl.graph.node import Node, Value, apply, as_node, const, number

_LONGEST_FORM = 40


class Form(NamedTuple):
    """`constant` plus a multiple of each node."""

    terms: dict[Node, float]
    constant: float


def shift(node: Value, by: float) -> Node:
    """`node + by`, in one spelling, so that equal indices are one node."""
    node = as_node(node)
    if node.op == "const":
        return const(node.attr + by)
    if node.op == "add" and (added := number(node.args[1])) is not None and added % 1 == 0:
        node, by = node.args[0], by + added
    return as_node(node + by)


class Indices:
    """Linear forms over whole numbers, some of which have known bounds."""

    def __init__(self) -> None:
        self._bounds: dict[Node, tuple[float, float]] = {}

    def declare(self, node: Node, low: float, high: float) -> None:
        """Notes that `node` is a whole number from `low` to `high`."""
        self._bounds.setdefault(node, (low, high))

    def form(self, node: Value, minus: Value = 0) -> Form:
        terms: dict[Node, float] = {}
        constant, steps = 0.0, 0
        stack = [(minus, -1.0), (node, 1.0)]
        while stack:
            part, factor = stack.pop()
            steps += 1
            if not isinstance(part, Node):
                constant += factor * part
                continue
            op = part.op if steps < _LONGEST_FORM or part.op == "const" else ""
            scales = [number(arg) for arg in part.args] if op == "multiply" else []
            if op == "const":
                constant += factor * part.attr
            elif op in ("add", "subtract", "negative"):
                stack += [(arg, factor) for arg in part.args[:-1]]
                stack.append((part.args[-1], factor if op == "add" else -factor))
            elif whole := [k for k, scale in enumerate(scales) if scale and scale % 1 == 0]:
                stack.append((part.args[1 - whole[0]], factor * part.args[whole[0]].attr))
            else:
                terms[part] = terms.get(part, 0) + factor
        return Form({term: factor for term, factor in terms.items() if factor}, constant)

    def simplified(self, node: Value, minus: Value = 0, over: int = 1) -> Node:
        """`(node - minus) / over`, for a whole-number formula, in a standard spelling."""
        terms, constant = self.form(node, minus)
        if over != 1 and any(factor % over for factor in terms.values()):
            return as_node(self.simplified(node, minus) / over)
        total: Value = 0.0
        for term in sorted(terms, key=lambda term: term.id):
            total = total + term * (terms[term] / over)
        return as_node(total + constant / over)

    def difference(self, a: Value, b: Value) -> float | None:
        """`a - b`, if that is a constant."""
        terms, constant = self.form(a, b)
        return None if terms else constant

    def is_whole(self, node: Node) -> bool:
        terms, constant = self.form(node)
        return constant % 1 == 0 and all(term in self._bounds for term in terms)

    def bounds(self, node: Value, minus: Value = 0) -> tuple[float, float]:
        terms, low = self.form(node, minus)
        high = low
        for term, factor in terms.items():
            ends = [factor * end for end in self._bounds.get(term, (-math.inf, math.inf))]
            low, high = low + min(ends), high + max(ends)
        return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high

    def at_most(self, a: Value, b: Value) -> Node:
        """The boolean `a <= b`: a constant if bounds decide it."""
        low, high = self.bounds(b, a)
        return as_node(True if low >= 0 else False if high < 0 else as_node(a) <= b)

    def inside(self, position: Node, length: Value) -> Node:
        """The boolean `0 <= position < length`."""
        return all_of(self.at_most(0, position), self.at_most(shift(position, 1), length))


def all_of(*conditions: Node) -> Node:
    result = as_node(True)
    for condition in conditions:
        if number(condition) == 0:
            return condition
        result = result & condition
    return result


def select(condition: Value, then: Value, otherwise: Value) -> Node:
    return as_node(apply("where", as_node(condition), then, otherwise))
