"""What every array can do, and those that are views: slices, and formulas of a position."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ppl.compiler.arrays.reductions import Reduction
from ppl.compiler.constants import settle, tabulate
from ppl.compiler.indices import all_of, shift
from ppl.compiler.limits import MAX_LISTED
from ppl.compiler.tracer import Tracer, show
from ppl.errors import ModelError
from ppl.graph.node import Node, as_node, const, number

FEW = 16
"""Up to this many elements are written out rather than looped over."""


class Array:
    """Elements with consecutive indices. Subclasses give `first`, `length` and `element`."""

    def __init__(self, tracer: Tracer, name: str = "the array") -> None:
        self.tracer, self.name = tracer, name

    @property
    def first(self) -> Node:
        return const(1)

    @property
    def length(self) -> Node:
        raise NotImplementedError

    @property
    def last(self) -> Node:
        return self.tracer.indices.simplified(self.first + self.length - 1)

    @property
    def has_rows(self) -> bool:
        return False

    def element(self, index: Node) -> Any:
        """The element at an index that the caller checks."""
        raise NotImplementedError

    def at(self, index: Node) -> Any:
        holds = self.tracer.indices.inside(as_node(index - self.first), self.length)
        if number(holds) == 0:
            return self.missing(index)
        element = self.element(index)
        if number(holds):
            return element
        if isinstance(element, Array):
            return Computed(
                self.tracer,
                element.length,
                lambda k: self.checked(element.scalar(shift(k, 1)), holds, index),
            )
        return self.checked(element, holds, index)

    def checked(self, value: Node, holds: Node, index: Node) -> Node:
        if number(holds) and not self.tracer.fault(index):
            return value
        message = f"index {{}} is out of range for {self.name}{self.extent()}"
        return self.tracer.require(value, holds, message, index, self.index_hint(index))

    def missing(self, index: Node) -> Node:
        return self.checked(const(0), as_node(False), index)

    def extent(self) -> str:
        first, last = number(self.first), number(self.last)
        if first is None or last is None:
            return ""
        return f", which has {show(first)}..{show(last)}" if first <= last else ", which is empty"

    def index_hint(self, index: Node) -> str:
        value = number(index)
        if value is not None and value < 0:
            return "the last element is `last(a)`"
        return "lists and data start at 1" if value == 0 else "`len(a)` is the number of elements"

    def reduce(self, reduction: Reduction, low: Node, high: Node) -> Node:
        """Of the elements `low..high`, which the caller checks."""
        count = self.tracer.count(low, high)
        size = number(count)
        if size is not None and size <= FEW:
            parts = [self.scalar(shift(low, k)) for k in range(int(size))]
            return reduction.of(self.tracer, settle(parts))
        return reduction.generated(self.tracer, count, lambda k: self.scalar(k + low))

    def scalar(self, index: Node) -> Node:
        element = self.element(self.tracer.indices.simplified(index))
        if not isinstance(element, Node):
            hint = "take a matrix one row at a time: `sum(sum(m[i]) for i in 1..len(m))`"
            raise ModelError(f"the elements of {self.name} are not numbers", hint=hint)
        return element

    def numbers(self) -> np.ndarray | None:
        """The elements, if they are constants that can be had all at once."""
        if number(self.length) is None:
            return None
        loop = self.tracer.loop(self.length)
        with self.tracer.inside(*self.tracer.open, loop):
            element = self.element(self.tracer.indices.simplified(loop.counter + self.first))
        return tabulate(loop, element) if isinstance(element, Node) else None

    def items(self) -> list[Any]:
        size = number(self.length)
        if size is None:
            raise ModelError(
                f"{self.name} must have a constant length here",
                hint="fill it with a loop of constant bounds, or pass its `sum`, `max` or `last`",
            )
        if size > MAX_LISTED:
            raise ModelError(
                f"{self.name} has {size:,.0f} elements; the limit here is {MAX_LISTED:,}",
                hint="use fewer elements",
            )
        items = [self.element(shift(self.first, k)) for k in range(int(size))]
        return settle(items) if all(isinstance(item, Node) for item in items) else items


class Computed(Array):
    """A formula of the position, counted from 0."""

    def __init__(self, tracer: Tracer, length: Node, formula: Callable[[Node], Node]) -> None:
        super().__init__(tracer)
        self._length, self._formula = length, formula

    @property
    def length(self) -> Node:
        return self._length

    def element(self, index: Node) -> Node:
        return self._formula(shift(index, -1))


class Slice(Array):
    """The elements `low..high` of another array, indexed from `first`."""

    def __init__(self, array: Array, low: Node, high: Node, first: Node | None = None) -> None:
        super().__init__(array.tracer, f"the slice of {array.name}")
        self.array, self._first = array, const(1) if first is None else first
        indices = self.tracer.indices
        self._offset = indices.simplified(low - self._first)
        self._length = self.tracer.count(low, high)
        empty = indices.at_most(shift(high, 1), low)
        self._checks = [
            (holds if number(holds) else as_node(True) if number(empty) else holds | empty, end)
            for holds, end in (
                (indices.at_most(array.first, low), low),
                (indices.at_most(high, array.last), high),
            )
        ]

    @property
    def first(self) -> Node:
        return self._first

    @property
    def length(self) -> Node:
        return self._length

    @property
    def has_rows(self) -> bool:
        return self.array.has_rows

    @property
    def whole(self) -> bool:
        """Whether every element is known to exist."""
        return bool(number(all_of(*(holds for holds, _ in self._checks))))

    def valid(self, value: Node) -> Node:
        """`value`, undefined if the slice reaches outside its array."""
        for holds, end in self._checks:
            value = self.array.checked(value, holds, end)
        return self.array.valid(value) if isinstance(self.array, Slice) else value

    def source_index(self, index: Node) -> Node:
        return self.tracer.indices.simplified(index + self._offset)

    def element(self, index: Node) -> Any:
        index = self.source_index(index)
        return self.array.element(index) if self.whole else self.array.at(index)

    def reduce(self, reduction: Reduction, low: Node, high: Node) -> Node:
        ends = self.source_index(low), self.source_index(high)
        return self.valid(self.array.reduce(reduction, *ends))
