"""What a kernel is asked to accumulate, and the running totals of each replicate."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ppl.backend.program import Bins, Block, Output, Program, add_bins
from ppl.graph.node import Node, Value, as_node
from ppl.planner.methods import REPLICATES

_LASTING = 5e6


class _Rows:
    """Nodes, numbered, each once."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._rows: dict[int, int] = {}

    def __call__(self, value: Value) -> int:
        node = as_node(value)
        if node.id not in self._rows:
            self._rows[node.id] = len(self.nodes)
            self.nodes.append(node)
        return self._rows[node.id]


class Sinks:
    """Collects a program. `sum(node)`, `maximum(node)` and `column(node)` return its row."""

    def __init__(self) -> None:
        self.column, self.sum, self.maximum = _Rows(), _Rows(), _Rows()
        self.undefined_if = _Rows()
        self.bins: list[Bins] = []

    def program(self, lower: Callable[[Sequence[Node]], list[Node]], samples: float) -> Program:
        """`samples` is about the most that it will be run for."""
        undefined = functools.reduce(operator.or_, self.undefined_if.nodes, as_node(False))
        columns, sums, maxima = (tuple(r.nodes) for r in (self.column, self.sum, self.maximum))
        drawn = Program(columns, sums, maxima, tuple(self.bins), undefined, samples >= _LASTING)
        return drawn.with_roots(lower(drawn.roots))


@dataclass(frozen=True)
class Tally:
    """The fields of `Output`, with the replicate as the first axis."""

    counts: np.ndarray
    sums: np.ndarray
    maxima: np.ndarray
    bins: list[np.ndarray]

    @classmethod
    def empty(cls, program: Program) -> Tally:
        nothing = Output.empty(program, Block(0, 0))
        sums, maxima, *bins = (
            np.repeat(part[None], REPLICATES, 0)
            for part in (nothing.sums, nothing.maxima, *nothing.bins)
        )
        return cls(np.zeros(REPLICATES, np.int64), sums, maxima, bins)

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    def copy(self) -> Tally:
        bins = [rows.copy() for rows in self.bins]
        return Tally(self.counts.copy(), self.sums.copy(), self.maxima.copy(), bins)

    def add(self, replicate: int, count: int, output: Output) -> None:
        self.counts[replicate] += count
        self.sums[replicate] += output.sums
        np.maximum(self.maxima[replicate], output.maxima, out=self.maxima[replicate])
        for rows, more in zip(self.bins, output.bins, strict=True):
            add_bins(rows[replicate], more)

    def scatter(self, totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Each replicate's part in the error of Σtotals / Σsizes: their norm is its stderr."""
        used = int(np.count_nonzero(self.counts))
        residuals = totals - totals.sum() / sizes.sum() * sizes
        return np.asarray(residuals / sizes.sum() * np.sqrt(used / max(used - 1, 1)))
