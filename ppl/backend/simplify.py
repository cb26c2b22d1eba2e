"""A quicker graph from what is provable of it, with the same values but for functions' rounding.

Most of what goes is the language's care: checks of parameters and indices, and NaN in comparisons.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ppl.backend.facts import Analysis, Facts, Listing
from ppl.backend.functions.powers import MODEST
from ppl.graph.loops import Loop, Slot
from ppl.graph.node import Node, Table, Value, apply, as_node, const, make, number
from ppl.graph.ops import BOOL, F64, OPS
from ppl.graph.point import is_mantissa
from ppl.graph.walk import order, rebuild, rewrite

_COMPARISONS = ("less", "less_equal", "equal", "not_equal")
_GATHERING = 16
"""The cost of a `take` at a different place in each lane."""


def simplified(roots: Sequence[Node]) -> list[Node]:
    """`roots` must have no composite operation left."""
    return _without_dead_states(_Simplifier(Analysis(roots)).run(roots))


class _Simplifier:
    def __init__(self, analysis: Analysis) -> None:
        self._nodes, self._facts, self._listings = analysis.nodes, analysis.facts, analysis.listings
        self._new: dict[int, Node] = {}
        self._costs: dict[int, float] = {}

    def run(self, roots: Sequence[Node]) -> list[Node]:
        unlisted = (node for node in self._nodes if node.id not in self._listings)
        kept = {node.id for node in (*roots, *(arg for user in unlisted for arg in user.args))}
        for node in self._nodes:
            args = [self._new[arg.id] for arg in node.args]
            simpler = self._constant(node)
            if simpler is None and node.id in self._listings:
                simpler = self._looked_up(node, node.id in kept)
            if simpler is None and args:
                simpler = self._shorter(node, args)
            self._new[node.id] = rebuild(node, args) if simpler is None else as_node(simpler)
        return [self._new[root.id] for root in roots]

    def _constant(self, node: Node) -> Node | None:
        """A float's zero stays as it is, since it may have either sign."""
        low, high, defined, _ = self._facts[node.id]
        known = defined and low == high and (low or node.dtype == BOOL)
        return const(low, node.dtype) if known and node.op not in ("pass", "const") else None

    def _looked_up(self, node: Node, kept: bool) -> Value:
        """A function of a small whole number is read from a table, if it is `kept` and costly."""
        listing = self._listings[node.id]
        own = _GATHERING if node.op == "take" and node.varying else OPS[node.op].cost
        cost = own + sum(self._costs.get(arg.id, 0) for arg in node.args)
        if not kept:
            self._costs[node.id] = cost
            return None
        steps = _steps(listing) if node.varying else None
        if cost <= (OPS["take"].cost if steps is None else min(2 * len(steps), _GATHERING - 1)):
            return None
        source, first, values = self._new[listing.source.id], listing.first, listing.values
        if steps is not None and len(steps) > 4 and _is_drawn(source) and node.dtype == F64:
            places = (source.attr.outcomes - first).astype(np.intp)
            table = source.attr.with_outcomes(values.take(places, mode="clip"))
            return apply(source.op, *source.args, attr=table)
        if steps is None or 2 * len(steps) > _GATHERING:
            found = Table(values.astype(float))[source - first]
            return found != 0 if node.dtype == BOOL else found
        found = const(values[0], node.dtype)
        for step in steps:
            reached = _compared("less_equal", const(first + step), source)
            found = _where(reached, const(values[step], node.dtype), found)
        return found

    def _shorter(self, node: Node, args: list[Node]) -> Value:
        a, b = self._facts[node.args[0].id], self._facts[node.args[-1].id]
        match node.op:
            case "where":
                return _where(*args)
            case "floor" | "ceil" | "trunc" | "rint" if a.whole:
                return args[0]
            case "minimum" | "maximum" if node.dtype == F64:
                lesser = node.op == "minimum"
                if a.high < b.low and (b if lesser else a).defined:
                    return args[not lesser]
                if b.high < a.low and (a if lesser else b).defined:
                    return args[lesser]
                if (a.defined or b.defined) and not any(arg.op == "const" for arg in args):
                    return make("smaller" if lesser else "larger", args[:: 1 if a.defined else -1])
            case "bitwise_and" | "bitwise_or" if node.dtype == BOOL:
                decisive = node.op == "bitwise_or"
                return decisive if decisive in map(number, args) else None
            case "power" if b.defined and b.low >= -MODEST and b.high <= MODEST:
                return make("modest_power", args) if _may_round(args[1]) else None
            case op if op in _COMPARISONS:
                return _compared(op, *args)
            case "result" if node.dtype == F64:
                return _result(args[0], node.attr, self._facts[node.args[0].args[0].id])
        return None


def _result(fold: Node, slot: Slot, count: Facts) -> Value:
    """Its first value if there is no pass, or else that of the first state that is like it."""
    states = Loop.states_of(fold)
    _, initial, following = next(parts for parts in states if parts[0].attr == slot)
    if count.high <= 0:
        return initial
    runs = count.defined and count.low > 0
    like = (s for s, a, b in states if s.dtype == F64 and b is following and (runs or a is initial))
    return make("result", [fold], next(like).attr)


def _may_round(exponent: Node) -> bool:
    """Whether it is constant or continuous. A whole power of a whole number must stay exact."""
    while exponent.op in ("add", "subtract", "multiply", "divide", "negative"):
        exponent, *others = (arg for arg in exponent.args if arg.op != "const")
        if others:
            return False
    return exponent.op in ("const", "spline") or (exponent.op == "view" and is_mantissa(exponent))


def _is_drawn(source: Node) -> bool:
    """Whether it is an outcome of a table, which may as well hold a function of it."""
    return source.op in ("steps", "choice")


def _steps(listing: Listing) -> list[int]:
    """The positions at which its value changes."""
    bits = listing.values.astype(float).view(np.uint64)
    return list(map(int, np.flatnonzero(bits[1:] != bits[:-1]) + 1))


def _where(condition: Value, then: Node, otherwise: Node) -> Value:
    if then.dtype == BOOL and {number(then), number(otherwise)} == {True, False}:
        return condition if number(then) else ~condition
    return apply("where", condition, then, otherwise)


def _compared(op: str, a: Node, b: Node) -> Value:
    """Truth values are choices among constants, so comparing one is logic on its conditions."""
    choice = a if a.op == "where" else b

    def each(x: Node) -> Node:
        if x.op == "where":
            return as_node(_where(x.args[0], *map(each, x.args[1:])))
        return as_node(apply(op, *(x if side is choice else side for side in (a, b))))

    simple = choice.op == "where" and (a is b or "const" in (a.op, b.op)) and _is_choice(choice, 3)
    return each(choice) if simple else apply(op, a, b)


def _is_choice(x: Node, depth: int) -> bool:
    nested = depth > 0 and x.op == "where"
    return x.op == "const" or (nested and all(_is_choice(arm, depth - 1) for arm in x.args[1:]))


def _without_dead_states(roots: list[Node]) -> list[Node]:
    """With each loop's states cut down to those that its results need."""
    wanted = defaultdict(list)
    for node in order(roots):
        if node.op == "result":
            wanted[node.args[0].id].append(make("state", (), node.attr, node.dtype))

    def rule(node: Node, args: list[Node]) -> Value:
        if node.op != "fold" or not node.attr.span:
            return None
        return Loop.of(rebuild(node, args)).finals(wanted[node.id])[0].args[0]

    return rewrite(roots, rule) if wanted else roots
