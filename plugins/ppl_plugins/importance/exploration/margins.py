"""How far a sample is from an event, and the ways of getting there, both read from the graph.

A margin is at most zero where its event holds. The margin of `min(a, b) < 0` shows only the lesser
of a and b, and a search that follows it never meets the other. So each way is given a margin of its
own. Margins only steer the search: one that is inexact costs time, and cannot bias an estimate.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from ppl.plugin import Loop, Node, Value, as_node, number, rebuild

_DEEPEST = 60
_LARGEST = 400  # forks written into one formula
_MOST_COMBINATIONS = 256
_BARELY = 1e-300
_LOGIC = ("lt", "le", "eq", "truth", "negation", "both", "either")
_OPEN = as_node(-np.inf)

Way = tuple[Value, Value]
"""A formula with its forks decided, and the margin of the conditions that decide them so."""


class Ways(NamedTuple):
    """A formula, `whole`, and `count` ways through its `size` forks, numbered from 0."""

    whole: Value
    count: int  # type: ignore[assignment]
    size: int
    way: Callable[[Value], Way]

    def margin(self, pick: Value) -> Value:
        """Of an event: the margin of one way."""
        return _both(*self.way(pick))


class Reader:
    """Reads events and numbers. `low` says whether the search wants a number low or high."""

    def __init__(self) -> None:
        self._depth = 0
        self.event = functools.cache(self._event)
        self.number = functools.cache(self._number)

    def below(self, a: Node, b: Node, strict: bool = False) -> Ways:
        def margin(a: Value, b: Value) -> Value:
            return np.where(a == b, _BARELY if strict else 0.0, a - b)

        return _joined([self.number(a, True), self.number(b, False)], margin)

    def _event(self, node: Node, holds: bool = True) -> Ways:
        """The margin of `node` being true, which any number but zero is, or of it being false."""
        zero, args = as_node(0.0), node.args
        match node.op if self._depth < _DEEPEST else "":
            case "lt" | "le":
                a, b = args if holds else args[::-1]
                return self.below(a, b, strict=(node.op == "lt") == holds)
            case "eq":
                return self._differ(*args) if not holds else _single(abs(args[0] - args[1]))
            case "negation":
                return self._deeper(self.event, args[0], not holds)
            case "truth" | "checked":
                return self._deeper(self.event, args[0], holds)
            case "both" | "either" | "multiply":
                parts = [self._deeper(self.event, part, holds) for part in _operands(node)]
                return _any(parts) if (node.op == "either") == holds else every(parts)
            case "branch":
                sides = [self._deeper(self.event, side, holds) for side in args[1:]]
                tests = [self._deeper(self.event, args[0], taken) for taken in (True, False)]
                return _any([every(pair) for pair in zip(tests, sides, strict=True)])
            case "maximum" if holds and 0 in map(number, args):
                return self.below(zero, args[number(args[0]) == 0], strict=True)
            case "result" if (found := _reduction(node)) and holds == (found.op in _RISING):
                if found.op in ("either", "both") or found.element.op in _LOGIC:
                    return _any_pass(found.loop, self._deeper(self.event, found.element, holds))
        return self._differ(node, zero) if holds else _single(abs(node))

    def _differ(self, a: Value, b: Value) -> Ways:
        ways = _any([self.below(a, b, strict=True), self.below(b, a, strict=True)])
        return ways._replace(whole=as_node(np.where(a == b, _BARELY, -abs(a - b))))

    def _number(self, node: Node, low: bool) -> Ways:
        ways = self._forks(node, low) if node.random and self._depth < _DEEPEST else None
        if ways is None or ways.count == 1 or ways.size > _LARGEST:
            return _single(node)
        return ways._replace(whole=node)

    def _forks(self, node: Node, low: bool) -> Ways | None:
        read, args = functools.partial(self._deeper, self.number), node.args
        if node.op == ("minimum" if low else "maximum"):
            return _any([read(part, low) for part in _operands(node)])
        if not low and (node.op == "absolute" or (node.op == "multiply" and args[0] is args[1])):

            def shape(x: Value) -> Value:
                return x if node.op == "absolute" else x * abs(x)

            up, down = read(args[0], False), read(args[0], True)
            return _any([_joined([up], shape), _joined([down], lambda x: -shape(x))])
        if node.op in _LOGIC:
            wanted = _gated(self._deeper(self.event, node, not low), _single(float(not low)))
            return _any([wanted, _single(float(low))])
        if node.op == "branch":
            tests = [self._deeper(self.event, args[0], taken) for taken in (True, False)]
            return _any([_gated(t, read(x, low)) for t, x in zip(tests, args[1:], strict=True)])
        if node.op == "result":
            return self._passes(node, low)
        if node.op in ("draw", "load", "take", "opaque") or node.dtype != "float64":
            return None
        parts = [
            _single(arg) if sign == 0 else read(arg, low == (sign > 0))
            for arg, sign in zip(args, _slopes(node), strict=True)
        ]
        return _joined(parts, lambda *args: rebuild(node, args))

    def _passes(self, node: Node, low: bool) -> Ways | None:
        found = _reduction(node)
        if found is None:
            return None
        if found.op == ("minimum" if low else "maximum"):
            return _any_pass(found.loop, self._deeper(self.number, found.element, low))
        if found.op == "add" and found.element.op in _LOGIC:  # a count moves when any term does
            terms = _any_pass(found.loop, self._deeper(self.event, found.element, not low))
            return _gated(terms, _single(node))
        return None

    def _deeper(self, read: Callable[[Node, bool], Ways], node: Node, side: bool) -> Ways:
        self._depth += 1
        ways = read(node, side)
        self._depth -= 1
        return ways


def _single(value: Value) -> Ways:
    node = as_node(value)
    return Ways(node, 1, 0, lambda _: (node, _OPEN))


def _both(a: Value, b: Value) -> Value:
    """The shortfalls are added, so that one margin's plateau does not hide the other's slope."""
    if a is _OPEN or b is _OPEN:
        return b if a is _OPEN else a
    b = np.where(np.isnan(b) & (a > 0), 1e9, b)  # it need not be defined until `a` holds
    worst = np.maximum(a, b)
    return as_node(np.where(worst > 0, np.maximum(a, 0) + np.maximum(b, 0), worst))


def every(parts: Sequence[Ways]) -> Ways:
    """The event that all of these events hold."""
    return _joined(parts, lambda *margins: functools.reduce(_both, margins))


def _gated(event: Ways, value: Ways) -> Ways:
    def way(pick: Value) -> Way:
        formula, gate = value.way(pick % value.count)
        return formula, _both(event.margin(np.floor((pick + 0.5) / value.count)), gate)

    return Ways(value.whole, event.count * value.count, event.size + value.size + 1, way)


def _any(parts: Sequence[Ways]) -> Ways:
    def way(pick: Value) -> Way:
        chosen, start = parts[0].way(pick), parts[0].count
        for part in parts[1:]:
            pairs = zip(chosen, part.way(pick - start), strict=True)
            formula, gate = (as_node(np.where(pick < start, old, new)) for old, new in pairs)
            chosen, start = (formula, gate), start + part.count
        return chosen

    whole = functools.reduce(_least, (part.whole for part in parts))
    size = sum(part.size + 1 for part in parts)
    return Ways(whole, sum(part.count for part in parts), size, way)


def _least(a: Value, b: Value) -> Value:
    return as_node(np.where(np.isnan(a) | (b < a), b, a))


def _joined(parts: Sequence[Ways], combine: Callable[..., Value]) -> Ways:
    """Every combination of the parts' ways. If there are too many, only the richest part forks."""
    if math.prod(part.count for part in parts) > _MOST_COMBINATIONS:
        richest = max(parts, key=lambda part: part.count)
        parts = [part if part is richest else _single(part.whole) for part in parts]
    count = math.prod(part.count for part in parts)

    def way(pick: Value) -> Way:
        chosen = []
        for part in parts:
            shared = 1 < part.count < count
            chosen.append(part.way(pick % part.count if shared else pick))
            pick = np.floor((pick + 0.5) / part.count) if shared else pick
        formulas, gates = zip(*chosen, strict=True)
        return as_node(combine(*formulas)), functools.reduce(_both, gates)

    whole = as_node(combine(*(part.whole for part in parts)))
    return Ways(whole, count, sum(part.size for part in parts), way)


def in_pass(loop: Loop, chosen: Value, formula: Value) -> Value:
    """A formula's value in one pass of its loop, or NaN if the loop ends sooner."""
    if formula is _OPEN:
        return _OPEN
    now: Value = loop.counter == chosen
    return loop.reduce(np.nan, lambda kept: np.where(now, formula, cast(Value, kept)))


def _any_pass(loop: Loop, element: Ways) -> Ways:
    def way(pick: Value) -> Way:
        formula, gate = element.way(pick % element.count)
        chosen = np.floor((pick + 0.5) / element.count)
        return in_pass(loop, chosen, formula), in_pass(loop, chosen, gate)

    whole = loop.reduce(np.inf, lambda least: _least(least, element.whole))
    return Ways(whole, (loop.most_passes or 1) * element.count, element.size + 1, way)


class _Reduction(NamedTuple):
    loop: Loop
    op: str
    element: Node


_RISING = ("maximum", "add", "either")


def _reduction(result: Node) -> _Reduction | None:
    """The running extreme, sum, `or` or `and` that a loop of fixed length ends with, if any."""
    fold = result.args[0]
    following = {state: step for state, _, step in Loop.states_of(fold)}
    step = next(step for state, step in following.items() if state.attr == result.attr)
    inner = step.args[1] if step.op == "where" else step  # only some passes count
    loop = Loop.of(fold)
    if loop.most_passes and inner.op in (*_RISING, "minimum", "both"):
        for carried, element in (inner.args, inner.args[::-1]):
            if following.get(carried) is step:
                return _Reduction(loop, inner.op, element)
    return None


def _operands(node: Node) -> list[Node]:
    """The terms of a chain such as `min(min(a, b), c)`, in order."""
    found: dict[Node, None] = {}
    stack = [node]
    while stack:
        part = stack.pop()
        if part not in found:
            found[part] = None
            stack += reversed(part.args) if part.op == node.op else []
    return [part for part in found if part.op != node.op]


def _slopes(node: Node) -> list[float]:
    """Whether the node rises or falls with each argument. A factor is taken as positive."""
    signs = [-1.0 if (number(arg) or 0) < 0 else 1.0 for arg in node.args]
    match node.op:
        case "subtract":
            return [1, -1]
        case "negative":
            return [-1]
        case "multiply":
            return signs[::-1]
        case "divide":
            return [signs[1], -signs[0]]
        case "power":
            return [signs[1], 1]
        case "where":
            return [0, 1, 1]
        case "checked":
            return [1, 0, 0]
    return [1] * len(signs)
