"""A quicker graph from what is provable of it, with the same values but for functions' rounding.

Most of what goes is the language's care: checks of parameters and indices, and NaN in comparisons.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ppl.backend.facts import Analysis, Facts, Listing
from ppl.backend.functions.powers import MODEST
from ppl.backend.tabled import TabledFunctions
from ppl.graph.loops import Loop, Slot
from ppl.graph.node import Node, Value, apply, as_node, const, make, number
from ppl.graph.ops import BOOL, F64
from ppl.graph.point import is_mantissa
from ppl.graph.walk import order, rebuild, rewrite

_COMPARISONS = ("less", "less_equal", "equal", "not_equal")


def simplified(roots: Sequence[Node]) -> list[Node]:
    """`roots` must have no composite operation left."""
    return _without_dead_states(_Simplifier(roots).run(roots))


class _Simplifier:
    def __init__(self, roots: Sequence[Node]) -> None:
        analysis = Analysis(roots)
        self._nodes, self._facts = analysis.nodes, analysis.facts
        self._tabled = TabledFunctions(analysis, roots)

    def run(self, roots: Sequence[Node]) -> list[Node]:
        new: dict[int, Node] = {}
        for node in self._nodes:
            args = [new[arg.id] for arg in node.args]
            simpler = self._constant(node)
            if simpler is None and (listing := self._tabled.listings.get(node.id)):
                simpler = self._read(node, listing, new[listing.source.id])
            if simpler is None and args:
                simpler = self._shorter(node, args)
            new[node.id] = rebuild(node, args) if simpler is None else as_node(simpler)
        return [new[root.id] for root in roots]

    def _constant(self, node: Node) -> Node | None:
        """A float's zero stays as it is, since it may have either sign."""
        low, high, defined, _ = self._facts[node.id]
        known = defined and low == high and (low or node.dtype == BOOL)
        return const(low, node.dtype) if known and node.op not in ("pass", "const") else None

    def _read(self, node: Node, listing: Listing, source: Node) -> Value:
        """A function of a small whole number: from a table, or if that is quicker, by comparing."""
        if (found := self._tabled.read(node, source)) is not None:
            return found
        found = const(listing.values[0], node.dtype)
        for step in listing.steps:
            reached = _compared("less_equal", const(listing.first + step), source)
            found = _where(reached, const(listing.values[step], node.dtype), found)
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
