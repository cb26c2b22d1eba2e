"""A distribution in flat memory: a grid of bins for the kernel, and the quantiles of its counts."""

from __future__ import annotations

import math

import numpy as np

from ppl.backend.program import Bins
from ppl.estimation.intervals.tracker import Bench
from ppl.graph.node import Node, Table, Value, as_node, astype
from ppl.graph.ops import F64, U32

_BINS_PER_CELL = 64
_IN_REGISTERS = 16


class Grid:
    """A power of two of cells, each cut into equal bins. Its edges can move without recompiling."""

    def __init__(self, bench: Bench, cells: int, value: Node, weight: Value) -> None:
        self._arguments, self.row = bench.arguments, len(bench.sinks.bins)
        self._edges = edges = Table(np.zeros(cells + 1), f"edges {self.row}")
        # A binary search. Choosing among a few edges in registers is quicker than looking one up.
        cell: Value = as_node(0, U32)
        near: list[Value] = [edges[k] for k in range(0, cells + 1, max(cells // _IN_REGISTERS, 1))]
        for step in (cells >> shift for shift in range(1, cells.bit_length())):
            if len(near) == 2:
                near.insert(1, edges[cell + step])
            half = len(near) // 2
            upper = value >= near[half]
            near = [np.where(upper, near[half + k], near[k]) for k in range(half + 1)]
            cell = np.where(upper, cell + step, cell)
        offset = (value - near[0]) / (near[1] - near[0]) * _BINS_PER_CELL
        offset = np.where(offset > 0, np.minimum(offset, _BINS_PER_CELL - 1), 0.0)
        index = astype(cell, F64) * _BINS_PER_CELL + np.floor(offset)
        bench.sinks.bins.append(Bins(index, as_node(weight), value, cells * _BINS_PER_CELL))

    def place(self, edges: np.ndarray) -> None:
        """Takes one more edge than there are cells. Values beyond the ends go in the end bins."""
        edges = np.sort(np.nan_to_num(edges))
        # A repeated edge is an atom, which gets a cell of its own.
        edges[1:] = np.where(edges[1:] == edges[:-1], np.nextafter(edges[1:], np.inf), edges[1:])
        self._arguments[str(self._edges.name)] = np.maximum.accumulate(edges)


class Binned:
    """The occupied bins in rising order. Positions in it are upper-tail probabilities.

    `sizes` is what each replicate's weights are divided by to make them probabilities.
    """

    def __init__(self, rows: np.ndarray, sizes: np.ndarray | None = None) -> None:
        used = np.flatnonzero(rows[:, :, 0].any(0))
        rows = rows.take(used, 1)
        self.weights, self.moments = rows[:, :, 0], rows[:, :, 1]
        self.lows, self.highs = -rows[:, :, 2].max(0), rows[:, :, 3].max(0)
        self.sizes = self.weights.sum(1) if sizes is None else sizes
        self.masses = self.weights.sum(0) / self.sizes.sum()
        self.tails = np.append(np.cumsum(self.masses[::-1])[::-1], 0)

    @classmethod
    def of_samples(cls, values: np.ndarray, weights: np.ndarray, size: float | None) -> Binned:
        order = np.argsort(values)
        values, weights = values[order], np.where(np.isnan(values), 0, weights)[order]
        rows = np.stack([weights, weights * values, -values, values], 1)[None]
        return cls(rows, None if size is None else np.array([size]))

    def __len__(self) -> int:
        return len(self.masses)

    def find(self, tail: Value) -> Value:
        """The bin that holds the least value with at most `tail` above it."""
        return np.clip(np.searchsorted(-self.tails, -tail) - 1, 0, len(self) - 1)

    def value(self, tail: Value) -> Value:
        k = self.find(tail)
        share = np.clip((tail - self.tails[k + 1]) / self.masses[k], 0, 1)
        low, high = self.lows[k], self.highs[k]
        return np.where(np.isfinite(high - low), high - share * (high - low), low)

    def above(self, tail: float) -> np.ndarray:
        """Each replicate's weight above the bin boundary nearest to `tail`."""
        k = self.find(tail)
        k += tail - self.tails[k + 1] < self.tails[k] - tail
        return np.asarray(self.weights[:, k:].sum(1))

    def interval(self, tail: float, margin: float) -> tuple[float, float]:
        """The values at `tail` ± `margin`, rounded outward to their bins' ends."""
        low = self.lows[self.find(tail + margin)] if tail + margin < self.tails[0] else -math.inf
        high = self.highs[self.find(tail - margin)] if tail - margin > 0 else math.inf
        return float(low), float(high)

    def coarseness(self, tail: float, margin: float) -> float:
        """How much that rounding can add to `margin`, relative to it."""
        ends = self.find(np.array([tail + margin, tail, tail - margin]))
        spread = self.highs[ends] - self.lows[ends] > 1e-12 * np.abs(self.lows[ends])
        return float(np.max(self.masses[ends] * spread) / margin)
