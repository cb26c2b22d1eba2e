"""Truncation, by inversion and never by retrying, at any distance and scale."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from ppl.distributions.declared import Declared, NoMass
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.formulas import Formulas
from ppl.distributions.numerics import quadrature
from ppl.distributions.numerics.control import TINY, below, clamp, patch, traced
from ppl.distributions.numerics.search import solve
from ppl.graph import logic
from ppl.graph.node import Value
from ppl.graph.point import LEAST_UNIFORM, Point

EMPTY = "the truncation is empty: the distribution has no probability"
_EDGE = 1e-5


def truncate(base: Distribution, low: float, high: float) -> tuple[Distribution | None, float]:
    """The part of a constant law in [low, high], or None; and the log of its probability."""
    if low <= base.support[0] and base.support[1] <= high:
        return base, 0.0
    low, high = max(low, base.support[0]), min(high, base.support[1])
    if base.whole:
        low, high = np.ceil(low), np.floor(high)
    if low > high or (base.continuous and low == high) or low == np.inf or high == -np.inf:
        return None, -np.inf
    if own := base.restricted(low, high):
        return own
    if base.continuous and not base.tabulated:
        closed = Truncated(base, low, high)
        if not closed.lacks_digits(least=1e-8, narrowest=1e-3):
            return closed, np.log(closed.mass)
    part = _afresh(base, low, high)
    try:
        return part, part.log_total
    except NoMass:
        return None, -np.inf


def _afresh(base: Distribution, low: float, high: float) -> Declared:
    return Declared((_CountSlice if base.whole else _Slice)(base, low, high))


class _Slice(Formulas):
    """The density alone, integrated anew, so that no probability has to be representable."""

    normalised = False
    base: Distribution
    low: Value
    high: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return self.low, self.high

    def logpdf(self, x: Value) -> Value:
        return self.base.logpdf(x)

    def landmarks(self) -> Sequence[float]:
        return [x for x in self.base.landmarks() if self.low < x < self.high]


class _CountSlice(_Slice):
    whole = True


class Truncated(Distribution):
    """The base's own quantile, at a point squeezed between the probabilities of the bounds.

    A sample whose slice is too far out or too narrow for that is integrated by itself.
    """

    def __init__(self, base: Distribution, low: Value, high: Value) -> None:
        if base.whole:
            low, high = np.ceil(low), np.floor(high)
        self._base, self._bounds = base, (low, high)
        self.constant = base.constant and not traced(low, high)
        self.discrete, self.continuous, self.whole = base.discrete, base.continuous, base.whole
        self.support = clamp(low, base.support[0], np.inf), clamp(high, -np.inf, base.support[1])
        self._start = self._tails(low if self.constant else below(low) + 0.0)
        self._end = self._tails(high)
        self.mass = _between(self._start, self._end)

    def lacks_digits(self, least: float = 1e-200, narrowest: float = 1e-5) -> Value:
        if not (self.continuous or self.whole):
            return np.False_
        narrow = self.mass < narrowest * np.minimum(self._end[0], self._start[1])
        return narrow | (self.mass < least)

    @property
    def cost(self) -> float:
        tails = 0 if self.constant else 4000 if self._base.tabulated else 200
        return self._base.cost + 6 + tails

    @property
    def tabulated(self) -> bool:
        return self._base.tabulated

    def logpdf(self, x: Value) -> Value:
        low, high = self._bounds
        return np.where((x < low) | (x > high), -np.inf, self._base.logpdf(x) - self._log_mass)

    def tail(self, x: Value, upper: bool) -> Value:
        if self.constant:
            return self._slice.tail(x, upper)
        low, high = self._bounds
        here = self._tails(x)
        mass = _between(here, self._end) if upper else _between(self._start, here)
        share = patch(
            mass / self.mass, self.lacks_digits(), lambda x: self._apart.either_tail(x, upper), x
        )
        return np.where(
            x < low, 1.0 * upper, np.where(x >= high, 1.0 - upper, np.clip(share, 0, 1))
        )

    def quantile(self, point: Point) -> Value:
        before, after = self._start[0], self._end[1]
        if self.constant:
            # Slopes that make u or v exactly 1 where the other one vanishes.
            u = point.u * (self.mass if after else 1 - before) + max(before, TINY)
            v = point.v * (self.mass if before else 1 - after) + max(after, TINY)
            return clamp(self._sharpened(self._base.quantile(Point(u, v)), point), *self._clamps)
        u, v = point.u * self.mass + before, point.v * self.mass + after
        u, v = (
            np.maximum(np.where(u < v, u, 1 - v), TINY),
            np.maximum(np.where(u < v, 1 - u, v), TINY),
        )
        x = clamp(self._base.quantile(Point(u, v)), *self._bounds)
        apart = self.lacks_digits()
        if self.continuous and point.least < LEAST_UNIFORM:
            # Beside a bound, the squeezed point has no room for the digits of a far tail.
            edge = np.where(point.u < point.v, point.u / before, point.v / after)
            apart = apart | (edge * self.mass < 1e-7)
        x = patch(x, apart, lambda u, v: self._apart.quantile(Point(u, v)), point.u, point.v)
        return logic.check(x, self._log_mass > -np.inf, f"{EMPTY} in its range", self.mass)

    def moments(self) -> Moments:
        return self._slice.moments()

    def landmarks(self) -> Sequence[float]:
        return [*_Slice(self._base, *self.support).landmarks(), *filter(np.isfinite, self.support)]

    @property
    def _clamps(self) -> tuple[float, float]:
        """The bounds that cut something off."""
        return self._bounds[0] if self._start[0] else -np.inf, (
            self._bounds[1] if self._end[1] else np.inf
        )

    def _sharpened(self, x: Value, point: Point) -> Value:
        """`x`, with a series in its place beside a bound near zero, where doubles are finer than
        the rounding of the point.
        """
        for bound, tail, side in zip(self._clamps, (point.u, point.v), (1, -1), strict=True):
            slope = side * np.exp(-self.logpdf(np.float64(bound)))
            if abs(bound) < 1e-3 * abs(slope) < np.inf:
                later = side * np.exp(-self.logpdf(bound + _EDGE * slope))
                if abs(later / slope - 1) < 1e-3:
                    series = bound + tail * (slope + tail * ((later - slope) / (2 * _EDGE)))
                    x = np.where(tail < _EDGE, series, x)
        return x

    def _tails(self, x: Value) -> tuple[Value, Value]:
        if isinstance(x, float) and np.isinf(x):
            return np.float64(x > 0), np.float64(x < 0)
        return self._base.tail(x, upper=False) + 0.0, self._base.tail(x, upper=True) + 0.0

    @functools.cached_property
    def _log_mass(self) -> Value:
        apart = functools.partial(_log_between, self._base)
        return patch(np.log(self.mass), self.lacks_digits(), apart, *self.support)

    @functools.cached_property
    def _slice(self) -> Declared:
        return _afresh(self._base, *self.support)

    @functools.cached_property
    def _apart(self) -> _Apart:
        return _Apart(self._base, *self.support, self._log_mass)


class _Apart(Distribution):
    """A slice of a law whose probabilities come from the density, in logarithms."""

    def __init__(self, base: Distribution, low: Value, high: Value, log_mass: Value) -> None:
        self._base, self._log_mass = base, log_mass
        self.support, self.continuous, self.whole = (low, high), base.continuous, base.whole

    def logpdf(self, x: Value) -> Value:
        return self._base.logpdf(x) - self._log_mass

    def either_tail(self, x: Value, upper: Value) -> Value:
        low, high = self.support
        x = clamp(np.floor(x) if self.whole else x, low, high)
        start, end = np.where(upper, x + 1.0 * self.whole, low), np.where(upper, high, x)
        return np.exp(_log_between(self._base, start, end) - self._log_mass)

    def quantile(self, point: Point) -> Value:
        low, high = self.support
        rising, falling = point.u / np.exp(self.logpdf(low)), point.v / np.exp(self.logpdf(high))
        return solve(self, point, np.where(rising < falling, low + rising, high - falling))


def _densest_first(base: Distribution, low: Value, high: Value) -> tuple[Value, Value]:
    swap = np.isinf(low) | (base.logpdf(high) > base.logpdf(low))
    return np.where(swap, high, low), np.where(swap, low, high)


def _log_between(base: Distribution, low: Value, high: Value) -> Value:
    total = quadrature.log_sum if base.whole else quadrature.log_integral
    ends = _densest_first(base, low, np.maximum(low, high))
    return np.where(low > high, -np.inf, total(base.logpdf, *ends))


def _between(start: tuple[Value, Value], end: tuple[Value, Value]) -> Value:
    """The probability between two points, from their lower and upper tails, on the smaller side."""
    return np.maximum(np.where(start[0] < end[1], end[0] - start[0], start[1] - end[1]), 0)
