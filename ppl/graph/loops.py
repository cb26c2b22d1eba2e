"""Loops and per-sample arrays.

One masked node, `fold`, serves counted, random-length and rejection loops:

    fold(count, until, initial_1, next_1, initial_2, next_2, ...)

Each sample makes passes 0, 1, ... while `pass < count`, and stops after a pass in which `until`
holds. A pass computes every `next` from the `pass` and `state` nodes, then updates the states
together. `result` nodes read the states afterwards. A state of type `ARRAY` is not replaced by
its `next` but has it appended, so that position k holds the value of pass k.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ppl.errors import Span
from ppl.graph.node import Node, Value, apply, as_node, const, make, number
from ppl.graph.ops import BOOL, F64
from ppl.graph.walk import order

ARRAY = "array"
PASS_LIMIT = 10_000_000
"""A sample that needs more passes of one loop than this ends the run with an error."""

FEW_ATTEMPTS = 100
"""A sampler that allows no more than this nearly always succeeds at once."""

_ids = itertools.count()
_serials = itertools.count(1)


class Slot(NamedTuple):
    """The attribute of a `pass` or `state` node."""

    loop: int
    serial: int


class Fold(NamedTuple):
    """The attribute of a `fold` node: its states in order, each with its type."""

    loop: int
    states: tuple[tuple[Slot, str], ...]
    span: Span | None


class Loop:
    """A loop being built. States can be added at any time; a result carries only those it needs."""

    def __init__(self, count: Value, span: Span | None = None) -> None:
        self.id, self.count, self.span = next(_ids), as_node(count), span
        self.counter = make("pass", (), Slot(self.id, 0))
        self.until = const(False, BOOL)
        self._initial: dict[int, Node] = {}
        self._next: dict[int, Node] = {}
        self._undefined: Node = self.count

    @classmethod
    def of(cls, fold: Node) -> Loop:
        """The loop behind a `fold` node, open for more states."""
        loop = cls(fold.args[0], fold.attr.span)
        loop.id, loop.until = fold.attr.loop, fold.args[1]
        loop.counter = make("pass", (), Slot(loop.id, 0))
        for state, initial, following in cls.states_of(fold):
            loop._initial[state.id], loop._next[state.id] = initial, following
        return loop

    @staticmethod
    def states_of(fold: Node) -> list[tuple[Node, Node, Node]]:
        """Each state of a `fold` node, with its initial and its next value."""
        states = [make("state", (), slot, dtype) for slot, dtype in fold.attr.states]
        return list(zip(states, fold.args[2::2], fold.args[3::2], strict=True))

    @property
    def most_passes(self) -> int | None:
        """The count, if it is a finite constant."""
        count = number(self.count)
        return int(max(np.ceil(count), 0)) if count is not None and np.isfinite(count) else None

    def carry(self, initial: Value, dtype: str = F64) -> Node:
        """A new state: its value at the start of a pass. `advance` must follow."""
        state = make("state", (), Slot(self.id, next(_serials)), dtype)
        self._initial[state.id] = as_node(initial, F64 if dtype == ARRAY else dtype)
        return state

    def record(self) -> Node:
        """A new array state: inside the loop, `load` reads its earlier passes."""
        return self.carry(np.nan, ARRAY)

    def advance(self, state: Node, value: Value) -> None:
        self._next[state.id] = as_node(value, F64 if state.dtype == ARRAY else state.dtype)

    def stop_when(self, condition: Node) -> None:
        """Ends the loop early. An undefined truth value ends it too, and undefines its results."""
        self.until = condition if condition.dtype == BOOL else condition != 0
        if condition.dtype != BOOL:
            self._undefined = self.carry(self.count)
            self.advance(self._undefined, condition)

    def final(self, state: Node) -> Node:
        """The state after the last pass."""
        if state.dtype != F64 or number(self._undefined) is not None:
            return self.finals([state])[0]
        if self._undefined is self.count:
            value, flag = self.finals([state])[0], self.count
        else:
            value, flag = self.finals([state, self._undefined])
        return as_node(apply("where", flag != flag, flag, value))

    def finals(self, wanted: Sequence[Node]) -> list[Node]:
        """Several states after the last pass, with no check that the loop's ends were defined."""
        states: dict[int, Node] = {}
        seen: set[int] = set()
        frontier = [*wanted, self.until]
        while frontier:
            nodes = order(frontier, lambda node: self.id in node.loops and node.id not in seen)
            seen.update(node.id for node in nodes)
            found = [node for node in nodes if node.op == "state"]
            states.update((state.id, state) for state in found)
            frontier = [self._next[state.id] for state in found]
        needed = sorted(states.values(), key=lambda state: state.attr)
        parts = [part for s in needed for part in (self._initial[s.id], self._next[s.id])]
        attr = Fold(self.id, tuple((state.attr, state.dtype) for state in needed), self.span)
        fold = make("fold", [self.count, self.until, *parts], attr, "fold")
        return [make("result", [fold], state.attr, state.dtype) for state in wanted]

    def rewrite(self, change: Callable[[Node], Node]) -> None:
        """Applies `change` to every formula that the loop holds."""
        self.count, self.until = change(self.count), change(self.until)
        self._undefined = change(self._undefined)
        for formulas in self._initial, self._next:
            formulas.update({key: change(formula) for key, formula in formulas.items()})

    def reduce(self, initial: Value, step: Callable[[Node], Value]) -> Node:
        """The last of `initial`, `step(initial)`, `step(step(initial))`, ..., one step a pass."""
        state = self.carry(initial)
        self.advance(state, step(state))
        return self.final(state)


def is_optional(count: Node) -> bool:
    """Whether a loop's count is `where(needed, passes, 0)`.

    That is how formulas handle far tails and unusual parameters, which most runs never meet.
    """
    return count.op == "where" and number(count.args[2]) == 0


def total(count: Value, term: Callable[[Node], Value]) -> Node:
    """`term(0) + ... + term(count - 1)`, as a loop."""
    loop = Loop(count)
    return loop.reduce(0.0, lambda so_far: so_far + term(loop.counter))


def stored(count: Value, element: Callable[[Node], Value]) -> Callable[[Value], Node]:
    """`element` as a function of 0 ... count - 1 whose values are computed once per sample."""
    loop = Loop(count)
    array = loop.record()
    loop.advance(array, element(loop.counter))
    result = loop.final(array)
    return lambda position: load(result, position)


def load(array: Node, position: Value) -> Node:
    """An element, counted from 0. Outside the array it is an arbitrary number, so check first."""
    return make("load", [array, as_node(position)])


def pack(values: Sequence[Value]) -> Node:
    """An array of these values."""
    return make("pack", [as_node(value) for value in values], None, ARRAY)


def sort(array: Node, length: Value) -> Node:
    """The first `length` elements in rising order. One NaN among them makes them all NaN."""
    return make("sort", [array, as_node(length)], None, ARRAY)
