"""The elements that one loop gives an array, and the cheapest way to read each of them.

Draws are addressed by their passes, so an element may be computed again instead of being kept.
"""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from ppl.compiler.constants import settle
from ppl.compiler.indices import all_of, select, shift
from ppl.compiler.limits import MAX_STORED
from ppl.compiler.tracer import Tracer
from ppl.errors import ModelError
from ppl.graph.loops import Loop, load
from ppl.graph.node import Node, Table, Value, as_node, number
from ppl.graph.walk import order

LONGEST_LAG = 16
_LARGEST_RECOMPUTED = 200  # nodes
_SHORT = 2_048  # elements: storing them costs less than drawing them again in a nested loop
_MOST_CAPTURES = 8  # each costs a comparison in every pass


class Run:
    """One value for each pass of a loop, at the indices `first`, `first + step`, and so on.

    While `filling`, the loop's statement is being compiled and `element` may be still to come.
    `outer` are the loops around this one. No index is below `lowest` or above `highest`.
    With a step other than 1, `first` and `passes` are constants.
    """

    def __init__(
        self,
        tracer: Tracer,
        loop: Loop,
        first: Node,
        passes: Node,
        outer: tuple[Loop, ...],
        step: int = 1,
    ) -> None:
        self.tracer, self.loop, self.first, self.outer = tracer, loop, first, outer
        self.step = step
        ends = first, first + step * shift(passes, -1)
        self.lowest = tracer.indices.bounds(ends[step < 0])[0]
        self.highest = tracer.indices.bounds(ends[step > 0])[1]
        self.filling = True
        self.passes = passes
        self.element: Node | None = None
        self.lags: list[Node] = []
        self._starts: dict[Node, Node] = {}
        self._waiting: list[Node] = []
        self._record: Node | None = None
        self._stored: Node | None = None
        self._captures: dict[Node, Node] = {}

    def define(self, element: Node) -> None:
        self.element = element
        for state in self._waiting:
            self.loop.advance(state, element)

    def close(self, passes: Node) -> None:
        self.filling, self.passes = False, passes

    @property
    def length(self) -> Node:
        """The number of elements so far."""
        return shift(self.loop.counter, self.element is not None) if self.filling else self.passes

    @property
    def index(self) -> Node:
        """The index in the open pass."""
        return self.tracer.indices.simplified(self.first + self.step * self.loop.counter)

    def position(self, index: Node) -> Node:
        """The pass, counted from 0, that has this index; a fraction if the run steps over it."""
        return self.tracer.indices.simplified(index, minus=self.first, over=self.step)

    def has(self, position: Node) -> Node:
        """Whether there is an element at this position so far."""
        indices = self.tracer.indices
        inside = indices.inside(position, self.length)
        if abs(self.step) == 1 or indices.is_whole(position):
            return inside
        if indices.is_whole(indices.simplified(position, indices.form(position).constant)):
            return as_node(False)
        return all_of(inside, as_node(np.floor(position) == position))

    def may_have(self, index: float) -> bool:
        return self.lowest <= index <= self.highest and (
            self.step == 1 or (index - self.lowest) % self.step == 0
        )

    def spans(self, low: Node, high: Node) -> bool:
        """Whether the finished run is known to have `low..high`, its own range less a few ends."""
        indices = self.tracer.indices
        skipped = indices.difference(low, self.first)
        spare = self.distance_past(high)
        known = skipped is not None and spare is not None and skipped >= 0 and spare <= 0
        return known and self.step == 1 and not self.filling

    def distance_past(self, index: Node) -> float | None:
        """How far `index` is past the last element, if that is a constant when there is one."""
        count = self.passes
        for size in [count, count.args[0]] if count.op == "maximum" else [count]:
            if (gap := self.tracer.indices.difference(index, self.first + size)) is not None:
                return gap + 1
        return None

    @property
    def short(self) -> bool:
        return self.loop.most_passes is not None and self.loop.most_passes <= _SHORT

    @functools.cached_property
    def pointwise(self) -> bool:
        """Whether the element, once defined, is a short formula of its own pass alone."""
        assert self.element is not None
        parts = self._parts(self.element)
        return len(parts) <= _LARGEST_RECOMPUTED and is_pointwise(parts)

    def is_steady(self, node: Node) -> bool:
        """Whether `node` is known before this run's loop starts."""
        return node.loops <= {loop.id for loop in self.outer}

    def lag_of(self, position: Node) -> int | None:
        """How many passes before the open one `position` is, if that is a few."""
        lag = self.tracer.indices.difference(self.loop.counter, position)
        return int(lag) if lag is not None and lag in range(LONGEST_LAG + 1) else None

    def lagged(self, lag: int, before: Callable[[int], Node]) -> Node:
        """The element `lag` passes ago; `before(k)` stands for the one k places before the run."""
        if lag == 0:
            assert self.element is not None
            return self.element
        while len(self.lags) < lag:
            start = before(len(self.lags) + 1)
            state = self.loop.carry(start)
            self._starts[state] = start
            if self.lags:
                self.loop.advance(state, self.lags[-1])
            else:
                self._follow(state)
            self.lags.append(state)
        return self.lags[lag - 1]

    def starts_needed(self) -> list[Node]:
        """The values from before the run that its first element uses, whatever the sample."""
        if self.element is None or not self._starts:
            return []
        guards = ("branch", "both", "either", "where", "fold")
        sure = order([self.element], lambda n: self.loop.id in n.loops and n.op not in guards)
        return [self._starts[node] for node in sure if node in self._starts]

    def read(self, position: Node) -> Node:
        """The element at a position counted from 0, which the caller checks."""
        element, loop, short = self.element, self.loop, self.short
        if element is not None and (position is loop.counter or loop.id not in element.loops):
            return element
        nested = bool(position.loops) and len(self.tracer.open) > len(self.outer) + 1
        if element is not None and self.pointwise and not (nested and short):
            return self.at_pass(element, position)
        if self.filling:
            earlier = load(self._recorded(), position)
            if element is None:
                return earlier
            return select(position == loop.counter, element, earlier)
        if short and (table := self._table) is not None:
            return as_node(table[position])
        room = len(self._captures) < _MOST_CAPTURES or not short
        if self.is_steady(position) and (position in self._captures or room):
            return self._captured(position)
        return self.loaded(position)

    @functools.cached_property
    def _table(self) -> Table | None:
        """The elements of a recurrence that no sample affects."""
        if self.element is None or self.element.random or self.outer or not number(self.passes):
            return None
        if self.loaded(0).random:
            return None
        values = settle([self.loaded(k) for k in range(int(self.passes.attr))])
        known = [value.attr for value in values if value.op == "const"]
        return Table(np.array(known)) if len(known) == len(values) else None

    def loaded(self, position: Value) -> Node:
        if self._stored is None:
            self._stored = self.loop.final(self._recorded())
        return load(self._stored, position)

    def at_pass(self, formula: Node, position: Node) -> Node:
        """A pointwise formula in another pass."""
        new = {self.loop.counter.id: position}
        for node in self._parts(formula):
            args = [new.get(arg.id, arg) for arg in node.args]
            step = number(args[-1]) if node.op in ("add", "subtract") else None
            if step is not None and step % 1 == 0 and self.tracer.indices.is_whole(args[0]):
                new[node.id] = shift(args[0], step if node.op == "add" else -step)
            elif args:
                new[node.id] = self.tracer.moved(node, args)
        return new.get(formula.id, formula)

    def _parts(self, formula: Node) -> list[Node]:
        return order([formula], lambda node: self.loop.id in node.loops)

    def _captured(self, position: Node) -> Node:
        if position not in self._captures:
            now = self.loop.counter == position
            if self.tracer.indices.difference(self.passes, position) == 1:
                now = as_node(True)
            value = self.loop.reduce(0.0, lambda kept: select(now, self.element, kept))
            self._captures[position] = settle([value])[0]
        return self._captures[position]

    def _recorded(self) -> Node:
        if self._record is None:
            check_stored(self.loop.count)
            self._record = self.loop.record()
            self._follow(self._record)
        return self._record

    def _follow(self, state: Node) -> None:
        if self.element is None:
            self._waiting.append(state)
        else:
            self.loop.advance(state, self.element)


def is_pointwise(parts: list[Node]) -> bool:
    """Whether the nodes of a formula that depend on a loop use only its counter."""
    return not any(node.op in ("state", "fold") for node in parts)


def check_stored(length: Node) -> None:
    size = number(length)
    if size is not None and MAX_STORED < size < np.inf:
        raise ModelError(
            f"this keeps {size:,.0f} elements for each sample; the limit is {MAX_STORED:,}",
            hint="sums, extremes and the last few passes of a loop need no storage",
        )
