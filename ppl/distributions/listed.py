"""Distributions on a list of values."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ppl.distributions.distribution import Distribution, Moments, Outcomes
from ppl.distributions.numerics.control import Rows, above, patch, rank, traced
from ppl.distributions.numerics.search import TIE
from ppl.graph import loops
from ppl.graph.node import Table, Value
from ppl.graph.point import Point

_MOST_COMPARED = 10
_CACHED_CELLS = 1 << 16
_MOST_UNROLLED = 12


class Listed(Distribution):
    """Constant values, in any order and perhaps repeated, with weights whose sum is positive."""

    constant = discrete = True
    continuous = False

    def __init__(self, values: Value, weights: Value, log_unit: float = 0.0) -> None:
        weights = np.asarray(weights, float)
        values, position = np.unique(np.asarray(values, float), return_inverse=True)
        mass = np.bincount(position, weights / weights.max())
        self.log_total = float(log_unit + np.log(weights.max()) + np.log(mass.sum()))
        mass = mass / mass.sum()
        self._values, self._mass = values[mass > 0], mass[mass > 0]
        self.support = self._values[0], self._values[-1]

    @classmethod
    def from_logs(cls, values: np.ndarray, logs: np.ndarray) -> Listed:
        return cls(values, np.exp(logs - logs.max()), logs.max())

    @property
    def cost(self) -> float:
        return 2 * len(self._values) if len(self._values) <= _MOST_COMPARED else 34

    @property
    def outcomes(self) -> Outcomes:
        return self._values, self._mass

    def logpdf(self, x: Value) -> Value:
        position = rank(self._sorted, above(x))
        logs = Table(np.log(self._mass))[position]
        return np.where(self._sorted[position] == x, logs, np.where(np.isnan(x), x, -np.inf))

    def tail(self, x: Value, upper: bool) -> Value:
        value = self._tails[upper][rank(self._sorted, above(x))]
        return np.where(x < self.support[0], 1.0 * upper, np.where(np.isnan(x), x, value))

    def quantile(self, point: Point) -> Value:
        if not traced(point.u):
            return self._search(point.u, point.v)
        if len(self._values) <= _MOST_COMPARED:
            x = self._values[0]
            for threshold, value in zip(self._thresholds, self._values[1:], strict=True):
                passed = point.u > threshold if threshold > 0 else point.v < -threshold
                x = np.where(passed, value, x)
            return x
        threshold, before, after, _ = self._guide[point.u * (len(self._guide.matrix) - 1)]
        x = np.where(np.where(threshold > 0, point.u, -point.v) > threshold, after, before)
        if not np.isnan(self._guide.matrix).any():
            return x
        return patch(x, np.isnan(x), self._search, point.u, point.v)

    def moments(self) -> Moments:
        centre = self._values[self._mass.argmax()]
        shift = np.sum(self._mass * (self._values - centre))
        deviations = self._values - centre - shift
        unit = abs(deviations).max() or 1.0
        return centre + shift, unit * np.sqrt(np.sum(self._mass * (deviations / unit) ** 2))

    def restricted(self, low: float, high: float) -> tuple[Distribution | None, float]:
        kept = (self._values >= low) & (self._values <= high)
        if not kept.any():
            return None, -np.inf
        part = Listed(self._values[kept], self._mass[kept])
        return part, part.log_total

    @functools.cached_property
    def _sorted(self) -> Table:
        return Table(self._values)

    @functools.cached_property
    def _tails(self) -> tuple[Table, Table]:
        lower = np.cumsum(self._mass)
        upper = np.append(np.cumsum(self._mass[:0:-1])[::-1], 0)
        return tuple(Table(np.where(a > b, 1 - b, a)) for a, b in ((lower, upper), (upper, lower)))  # type: ignore[return-value]

    @functools.cached_property
    def _thresholds(self) -> Value:
        """The packed point after which each value gives way to the next."""
        lower, upper = (tail.values[:-1] for tail in self._tails)
        return np.where(lower < upper, lower * (1 + TIE), -upper * (1 - TIE))

    @functools.cached_property
    def _keys(self) -> tuple[Table, Table]:
        """The thresholds sorted, which puts the upper half first, and what follows each."""
        split = np.sum(self._thresholds > 0)
        keys = np.concatenate([[-1], self._thresholds[split:], [0], self._thresholds[:split]])
        return Table(keys), Table(np.append(self._values[split:], self._values[: split + 1]))

    def _search(self, u: Value, v: Value) -> Value:
        keys, values = self._keys
        return values[rank(keys, np.where(u <= v, u, -v))]

    @functools.cached_property
    def _guide(self) -> Rows:
        """Per equal cell of u, its threshold and the values on either side; NaN if it has several.

        This is the guide table of Chen and Asau (1974), made fine enough to need no search.
        """
        least = 1 << len(self._values).bit_length()
        cells = max(min(max(16 * least, 2048), _CACHED_CELLS), least)
        places = np.where(self._thresholds > 0, self._thresholds, 1 + self._thresholds) * cells
        counts = np.bincount(np.minimum(places, cells - 1).astype(np.intp), minlength=cells)
        first = np.cumsum(counts) - counts
        rows = np.zeros((cells + 1, 4))
        rows[:-1, 0] = self._thresholds.take(first, mode="clip")
        rows[:-1, 1], rows[:-1, 2] = self._values[first], self._values[first + counts]
        rows[:-1][counts > 1] = np.nan
        rows[-1] = rows[-2]  # u rounds to 1 in the far tail
        return Rows(rows)


class VaryingList(Distribution):
    """Values and weights, of which some differ between samples."""

    constant = continuous = False
    discrete = True

    def __init__(self, values: Sequence[Value], weights: Sequence[Value]) -> None:
        self._ordered = not traced(*values)
        order = np.argsort(values) if self._ordered else range(len(values))
        self._values, self._weights = [values[i] for i in order], [weights[i] for i in order]
        self._total = sum(self._weights)
        self.support = tuple(functools.reduce(f, values) for f in (np.minimum, np.maximum))

    @property
    def cost(self) -> float:
        size = len(self._values)
        return 8 * size if self._ordered else 8 * size * size

    def logpdf(self, x: Value) -> Value:
        return np.log(self._share(lambda value: value == x) + 0 * np.sign(x))

    def tail(self, x: Value, upper: bool) -> Value:
        return self._share(lambda value: value > x if upper else value <= x) + 0 * np.sign(x)

    def quantile(self, point: Point) -> Value:
        lower = point.u <= point.v
        if self._ordered:
            return self._scan(lower, point.u * self._total, point.v * self._total)

        def reached(x: Value) -> Value:
            share = self._share(lambda value: lower == (value <= x))
            return np.where(np.where(lower, share >= point.u, share <= point.v), x, np.inf)

        if len(self._values) <= _MOST_UNROLLED:
            return functools.reduce(np.minimum, map(reached, self._values))
        loop = loops.Loop(len(self._values))
        candidate = reached(loops.load(loops.pack(self._values), loop.counter))
        return loop.reduce(np.inf, functools.partial(np.minimum, candidate))

    def _scan(self, lower: Value, from_left: Value, from_right: Value) -> Value:
        first, so_far = self._values[0], 0.0
        for weight, value in zip(self._weights, self._values[1:], strict=False):
            so_far = so_far + weight
            first = np.where(so_far < from_left, value, first)
        last, so_far = self._values[-1], 0.0
        for weight, value in zip(self._weights[::-1], self._values[-2::-1], strict=False):
            so_far = so_far + weight
            last = np.where(so_far <= from_right, value, last)
        return np.where(lower, first, last)

    def _share(self, counted: Callable[[Value], Value]) -> Value:
        pairs = zip(self._values, self._weights, strict=True)
        return sum(np.where(counted(value), weight, 0.0) for value, weight in pairs) / self._total


def listed(values: Value, weights: Value) -> Distribution:
    varying = any(isinstance(part, list) and traced(*part) for part in (values, weights))
    return (VaryingList if varying else Listed)(values, weights)
