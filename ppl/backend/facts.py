"""What is provable of each value in a kernel: its range, and that it is whole or never NaN."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppl.backend.functions import ON_ARRAYS
from ppl.graph.bounds import interval
from ppl.graph.lookups import Choice, Stairs, Steps
from ppl.graph.loops import Loop, Slot
from ppl.graph.node import Node, Table
from ppl.graph.ops import BOOL, F64, OPS
from ppl.graph.point import is_mantissa
from ppl.graph.walk import order

_MOST_LISTED, _MOST_CHOSEN = 1 << 12, 1 << 15
_LISTABLE = ON_ARRAYS | {
    op: row.function
    for op, row in OPS.items()
    if isinstance(row.function, np.ufunc) or op in ("where", "take", "astype")
}

_KEEP_WHOLE = {"add", "subtract", "multiply", "negative", "absolute", "minimum", "maximum"}
_ROUNDINGS = {"floor", "ceil", "trunc", "rint"}
_EXACT = _KEEP_WHOLE | _ROUNDINGS | {"divide", "sqrt"}
"""Correctly rounded, so that a result at the ends of a range bounds those within."""

_TOTAL = {"exp", "expm1", "tanh", "arctan", "sinh", "cosh", "erf", "erfc"}
_DOMAINS = dict.fromkeys(("sqrt", "log", "log2", "log10", "power"), 0.0) | {"log1p": -1.0}
_READ_SLOTS = {"pass", "state", "result"}
_SLACK = 1e-12
_STARTS, _WIDENING, _ROUNDS = 2, 4, 10
"""The rounds in which the range of a loop's state starts to grow, is widened, and is given up."""


class Listing(NamedTuple):
    """A function of the whole number `source`: its `values` at `first`, `first + 1`, ..."""

    source: Node
    first: float
    values: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        """The positions at which its value changes."""
        bits = self.values.astype(float).view(np.uint64)
        return np.flatnonzero(bits[1:] != bits[:-1]) + 1


class Facts(NamedTuple):
    """A value is from `low` to `high`, or unless it is `defined`, NaN. A boolean is 0 or 1."""

    low: float = -math.inf
    high: float = math.inf
    defined: bool = False
    whole: bool = False

    @classmethod
    def of(cls, values: np.ndarray) -> Facts:
        known = values[values == values]
        if not known.size:
            return _UNDEFINED
        whole = known.dtype == bool or bool((known == np.floor(known)).all())
        return cls(float(known.min()), float(known.max()), known.size == values.size, whole)

    @property
    def finite(self) -> bool:
        return -math.inf < self.low and self.high < math.inf

    def joined(self, other: Facts) -> Facts:
        ends = min(self.low, other.low), max(self.high, other.high)
        return Facts(*ends, self.defined and other.defined, self.whole and other.whole)

    def widened(self, before: Facts) -> Facts:
        low = self.low if self.low == before.low else 0.0 if self.low >= 0 else -math.inf
        return self._replace(low=low, high=self.high if self.high == before.high else math.inf)


_NOTHING, _UNDEFINED = Facts(), Facts(math.inf, -math.inf, whole=True)


class Analysis:
    """The `facts` of `nodes`, and the `listings` of those that have one, by id.

    A loop's states are assumed to keep to their first values, then to more and more, until every
    pass bears the assumption out.
    """

    def __init__(self, roots: Sequence[Node]) -> None:
        self.nodes = order(roots)
        self.facts: dict[int, Facts] = {}
        self.listings: dict[int, Listing] = {}
        self._slots: dict[Slot, Facts] = {}
        self._folds = [node for node in self.nodes if node.op == "fold"]
        self._entries = functools.cache(_entries)
        with np.errstate(all="ignore"):
            self._solve()

    def _solve(self) -> None:
        self.facts.update((node.id, self._visit(node)) for node in self.nodes)
        for done in range(_ROUNDS):
            if not self._revise(done):
                return
            self._revisit()
        self._slots = {}
        self._revisit()

    def _revisit(self) -> None:
        changed: set[int] = set()
        for node in self.nodes:
            if node.op in _READ_SLOTS or (changed and any(a.id in changed for a in node.args)):
                was_listed, facts = node.id in self.listings, self._visit(node)
                if facts != self.facts[node.id] or was_listed or node.id in self.listings:
                    changed.add(node.id)
                self.facts[node.id] = facts

    def _revise(self, done: int) -> bool:
        """Whether an assumption had to change. A first value may come from another loop."""
        starting = done < _STARTS
        revised = {} if starting else dict(self._slots)
        for fold in self._folds:
            count, until, *parts = fold.args
            last = np.ceil(max(self.facts[count.id].high, 1)) - 1
            found = [(Slot(fold.attr.loop, 0), Facts(0.0, float(last), True, True))]
            for (slot, dtype), initial, following in zip(
                fold.attr.states, parts[::2], parts[1::2], strict=True
            ):
                if dtype == F64 and fold.attr.span:  # A formula's own states are seldom bounded.
                    first = self.facts[initial.id]
                    carried = first if starting else self._carried(following, until) or first
                    found.append((slot, first.joined(carried)))
            revised.update((s, revised.get(s, facts).joined(facts)) for s, facts in found)
        moved = [slot for slot, facts in revised.items() if facts != self._slots.get(slot)]
        if done >= _WIDENING:
            revised.update((slot, revised[slot].widened(self._slots[slot])) for slot in moved)
        self._slots = revised
        return bool(moved) or (starting and any(fold.attr.span for fold in self._folds))

    def _carried(self, following: Node, until: Node) -> Facts | None:
        """Of the values that go on to another pass, if any do. A chain's last state does not."""
        own, ends = self._listed(following), self.listings.get(until.id)
        if not (own and ends and own.source is ends.source):
            return self.facts[following.id]
        return None if ends.values.all() else Facts.of(own.values[~ends.values])

    def _visit(self, node: Node) -> Facts:
        if node.op == "const":
            x = node.attr
            return Facts(x, x, True, not x % 1 > 0) if x == x else _UNDEFINED
        if listing := self._listing(node):
            self.listings[node.id] = listing
            return Facts.of(listing.values)
        self.listings.pop(node.id, None)
        if node.op == "result":
            return self._final(node.args[0], node.attr) if node.dtype == F64 else _NOTHING
        if node.op in _READ_SLOTS:
            return self._slots.get(node.attr, _NOTHING)
        if (
            node.op in ("take", "steps", "stairs", "choice")
            and node.dtype == F64
            and not _is_replaceable(node)
        ):
            return self._entries(node.attr)
        args = [self.facts[arg.id] for arg in node.args]
        if node.dtype == BOOL:
            must, may = map(float, _truth(node, args))
            return Facts(must, may, True, True)
        return _number(node, args) if node.dtype == F64 else _NOTHING

    def _final(self, fold: Node, slot: Slot) -> Facts:
        initial, following = next((a, b) for s, a, b in Loop.states_of(fold) if s.attr == slot)
        if self.facts[fold.args[0].id].high <= 0:
            return self.facts[initial.id]
        return self._slots.get(slot, _NOTHING).joined(self.facts[following.id])

    def _listing(self, node: Node) -> Listing | None:
        if node.op not in _LISTABLE or node.dtype not in (F64, BOOL) or _is_replaceable(node):
            return None
        parts: list[Listing | float] = []
        for arg in node.args:
            if (part := arg.attr if arg.op == "const" else self._listed(arg)) is None:
                return None
            parts.append(part)
        listed = [part for part in parts if isinstance(part, Listing)]
        if len({part.source.id for part in listed}) != 1:
            return None
        args = [part.values if isinstance(part, Listing) else part for part in parts]
        extra = () if node.attr is None else (node.attr,)
        return listed[0]._replace(values=_LISTABLE[node.op](*args, *extra))

    def _listed(self, node: Node) -> Listing | None:
        if node.id in self.listings:
            return self.listings[node.id]
        low, high, defined, whole = self.facts[node.id]
        most = _MOST_CHOSEN if node.op == "choice" else _MOST_LISTED
        few = defined and whole and high - low < most and abs(low) < 2**50
        return Listing(node, low, np.arange(low, high + 1.0)) if few and node.dtype == F64 else None


def _entries(table: Table | Steps | Stairs | Choice) -> Facts:
    return Facts.of(table.values if isinstance(table, Table) else table.outcomes)


def _is_replaceable(node: Node) -> bool:
    """Whether it reads a table that a run may replace."""
    return node.op == "take" and node.attr.name is not None


def _truth(node: Node, args: list[Facts]) -> tuple[bool, bool]:
    """Whether a boolean must hold, and whether it may."""
    if not args:
        return False, True
    a, b, same = args[0], args[-1], node.args[0] is node.args[-1]
    defined = a.defined and b.defined
    match node.op:
        case "less":
            return defined and a.high < b.low, a.low < b.high
        case "less_equal":
            return defined and a.high <= b.low, a.low <= b.high
        case "equal" | "not_equal":
            same |= node.args[0].op == "floor" and node.args[0].args[0] is node.args[1] and b.whole
            must = defined and (same or a.low == a.high == b.low == b.high)
            may = a.low <= b.high and b.low <= a.high
            return (must, may) if node.op == "equal" else (not may, not must)
        case "bitwise_and":
            return bool(a.low and b.low), bool(a.high and b.high)
        case "bitwise_or":
            return bool(a.low or b.low), bool(a.high or b.high)
        case "invert":
            return not a.high, not a.low
    return False, True


def _number(node: Node, args: list[Facts]) -> Facts:
    match node.op:
        case "where":
            condition, then, otherwise = args
            return (
                then if condition.low else then.joined(otherwise) if condition.high else otherwise
            )
        case "view" if is_mantissa(node):
            return Facts(1.0, 2 - 2.0**-52, True)
        case "astype" if node.args[0].dtype == BOOL:
            return args[0]
        case "spline" | "polynomial" if node.attr.limits:
            defined = node.op == "spline" or args[1].defined
            return Facts(node.attr.limits[0], node.attr.limits[1], defined)
        case "ndtr":
            return Facts(0.0, 1 + _SLACK, args[0].defined)
        case "polynomial" if args[1].defined and max(-args[1].low, args[1].high) < 1e10:
            size = 1e80 * float(abs(node.attr.table.values).max())
            return Facts(-size, size, True) if size < math.inf else _NOTHING
    if not args or any(a.low > a.high for a in args) or node.op not in OPS:
        return _NOTHING
    low, high = interval(node, [arg[:2] for arg in args])
    if node.op not in _EXACT:
        low, high = low - abs(low) * _SLACK, high + abs(high) * _SLACK
    if not low <= high or node.op == "fma":
        low, high = _NOTHING[:2]
    whole = node.op in _ROUNDINGS or (node.op in _KEEP_WHOLE and all(a.whole for a in args))
    return Facts(low, high, all(a.defined for a in args) and _is_inside_domain(node, args), whole)


def _is_inside_domain(node: Node, args: list[Facts]) -> bool:
    """Whether the result is a number whenever the arguments are."""
    a, b = args[0], args[-1]
    zeros = [x.low <= 0 <= x.high for x in args]
    match node.op:
        case "add":
            return not (math.isnan(a.low + b.high) or math.isnan(a.high + b.low))
        case "subtract":
            return not (math.isnan(a.low - b.low) or math.isnan(a.high - b.high))
        case "multiply":
            apart = (a.finite or not zeros[1]) and (b.finite or not zeros[0])
            return apart or node.args[0] is node.args[1]
        case "divide":
            return (a.finite or b.finite) and not all(zeros)
        case "sin" | "cos":
            return a.finite
        case op if op in _DOMAINS:
            return a.low >= _DOMAINS[op]
    return node.op in _TOTAL or node.op in _EXACT
