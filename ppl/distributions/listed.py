"""Distributions on a list of values."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ppl.distributions.distribution import Distribution, Moments, Outcomes
from ppl.distributions.numerics.control import above, rank, traced
from ppl.distributions.numerics.guide import Guide, is_past, thresholds
from ppl.graph import loops
from ppl.graph.lookups import Choice
from ppl.graph.node import Table, Value
from ppl.graph.point import Point

_MOST_COMPARED = 10
_MOST_UNROLLED = 12


class Listed(Distribution):
    """Constant values, in any order and perhaps repeated, with weights whose sum is positive."""

    constant = discrete = True
    continuous = False

    def __init__(self, values: Value, weights: Value, log_unit: float = 0.0) -> None:
        values, weights = np.asarray(values, float), np.asarray(weights, float)
        self._equals = values if weights.min() == weights.max() and len(values) > 4 else None
        values, position = np.unique(values, return_inverse=True)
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
        if self._equals is not None:
            return 10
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
        if self._equals is not None and point.is_from_bits:
            return self._choice(point.bits)
        if len(self._values) <= _MOST_COMPARED:
            x = self._values[0]
            for threshold, value in zip(self._thresholds, self._values[1:], strict=True):
                x = np.where(is_past(threshold, point.u, point.v), value, x)
            return x
        return self._guide(point)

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
        return thresholds(self._mass)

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
    def _choice(self) -> Choice:
        assert self._equals is not None
        return Choice(np.sort(self._equals))

    @functools.cached_property
    def _guide(self) -> Guide:
        return Guide(self._values, self._thresholds[None])


class VaryingList(Distribution):
    """Values and weights, of which some differ between samples."""

    constant = continuous = False
    discrete = True

    def __init__(self, values: Sequence[Value], weights: Sequence[Value]) -> None:
        self._ordered = not traced(*values)
        order = np.argsort(values) if self._ordered else range(len(values))
        self._values, self._weights = [values[i] for i in order], [weights[i] for i in order]
        self._total, self.parts = sum(self._weights), [*self._values, *self._weights]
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
        if self._ordered:
            return self._scan(point)
        lower = point.u <= point.v

        def reached(x: Value) -> Value:
            share = self._share(lambda value: lower == (value <= x))
            return np.where(np.where(lower, share >= point.u, share <= point.v), x, np.inf)

        if len(self._values) <= _MOST_UNROLLED:
            return functools.reduce(np.minimum, map(reached, self._values))
        loop = loops.Loop(len(self._values))
        candidate = reached(loops.load(loops.pack(self._values), loop.counter))
        return loop.reduce(np.inf, functools.partial(np.minimum, candidate))

    def _scan(self, point: Point) -> Value:
        """From the nearer end, unless the point has no more digits there."""
        from_left, from_right = point.u * self._total, point.v * self._total
        first, so_far = self._values[0], 0.0
        for weight, value in zip(self._weights, self._values[1:], strict=False):
            so_far = so_far + weight
            first = np.where(so_far < from_left, value, first)
        if point.is_from_bits:
            return first
        last, so_far = self._values[-1], 0.0
        for weight, value in zip(self._weights[::-1], self._values[-2::-1], strict=False):
            so_far = so_far + weight
            last = np.where(so_far <= from_right, value, last)
        return np.where(point.u <= point.v, first, last)

    def _share(self, counted: Callable[[Value], Value]) -> Value:
        pairs = zip(self._values, self._weights, strict=True)
        return sum(np.where(counted(value), weight, 0.0) for value, weight in pairs) / self._total


def listed(values: Value, weights: Value) -> Distribution:
    varying = any(isinstance(part, list) and traced(*part) for part in (values, weights))
    return (VaryingList if varying else Listed)(values, weights)
