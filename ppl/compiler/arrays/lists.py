"""Arrays given whole: lists, matrices and data."""

from __future__ import annotations

from typing import Any

import numpy as np

from ppl.compiler.arrays.base import Array, Computed
from ppl.compiler.arrays.reductions import Reduction
from ppl.compiler.indices import shift
from ppl.compiler.tracer import Tracer
from ppl.errors import ModelError
from ppl.graph import loops
from ppl.graph.node import Node, Table, as_node, const, number


class Numbers(Array):
    """Constants: a column or a matrix."""

    def __init__(self, tracer: Tracer, values: np.ndarray, name: str = "the array") -> None:
        super().__init__(tracer, name)
        self.values, self._table = values, Table(values.ravel())
        self._rows: dict[int, Numbers] = {}

    @property
    def length(self) -> Node:
        return const(len(self.values))

    @property
    def has_rows(self) -> bool:
        return self.values.ndim == 2

    def element(self, index: Node) -> Any:
        position = shift(index, -1)
        if self.values.size == 0:
            return const(0)
        if self.values.ndim == 1:
            return self._table[position]
        if (row := number(position)) is not None:
            row = int(np.clip(row, 0, len(self.values) - 1))
            if row not in self._rows:
                self._rows[row] = Numbers(self.tracer, self.values[row], f"a row of {self.name}")
            return self._rows[row]
        width = self.values.shape[1]
        return Computed(self.tracer, const(width), lambda k: self._table[position * width + k])

    def numbers(self) -> np.ndarray:
        return self.values

    def reduce(self, reduction: Reduction, low: Node, high: Node) -> Node:
        if low.op == high.op == "const" and self.values.ndim == 1:
            start, stop = np.clip([low.attr - 1, high.attr], 0, len(self.values)).astype(int)
            return reduction.of_numbers(self.values[start:stop])
        return super().reduce(reduction, low, high)


class Items(Array):
    """A list as written: of numbers, rows or laws."""

    def __init__(self, tracer: Tracer, values: list[Any]) -> None:
        super().__init__(tracer)
        self.values = values

    @property
    def length(self) -> Node:
        return const(len(self.values))

    @property
    def has_rows(self) -> bool:
        return any(isinstance(value, Array) for value in self.values)

    def element(self, index: Node) -> Any:
        position = shift(index, -1)
        if (known := number(position)) is not None:
            return self.values[int(np.clip(known, 0, len(self.values) - 1))]
        if all(isinstance(value, Node) for value in self.values):
            return pick(self.values, position)
        rows: list[list[Any]] = [
            row.items() if isinstance(row, Array) else [None] for row in self.values
        ]
        cells = [cell for row in rows for cell in row]
        width = len(rows[0])
        if any(len(row) != width for row in rows) or not all(isinstance(c, Node) for c in cells):
            raise ModelError(
                "an index that varies needs a list of numbers, or of rows of one length",
                hint="to choose among distributions, use `Mixture([...], weights)`",
            )
        return Computed(self.tracer, const(width), lambda k: pick(cells, position * width + k))

    def numbers(self) -> None:
        return None

    def items(self) -> list[Any]:
        return self.values


def listed(tracer: Tracer, values: list[Any]) -> Array:
    """The array of these values: a table if they are constants, or rows of them of one length."""
    if all(isinstance(value, Node) and value.op == "const" for value in values):
        return Numbers(tracer, np.array([value.attr for value in values], dtype=float))
    rows = [row.values for row in values if isinstance(row, Numbers) and row.values.ndim == 1]
    if len(rows) == len(values) and len({len(row) for row in rows}) == 1:
        return Numbers(tracer, np.array(rows))
    return Items(tracer, values)


def pick(values: list[Node], position: Node) -> Node:
    """One of several numbers, by a position that the caller checks."""
    if (known := number(position)) is not None:
        return values[int(np.clip(known, 0, len(values) - 1))]
    if all(value.op == "const" for value in values):
        return as_node(Table(np.array([value.attr for value in values]))[position])
    return loops.load(loops.pack(values), position)
