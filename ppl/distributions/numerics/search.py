"""Quantiles found one sample at a time, for laws whose shape varies."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ppl.distributions.distribution import Distribution
from ppl.distributions.numerics.control import HUGE, TINY, above, below, iterate, rank
from ppl.graph.lookups import Rows
from ppl.graph.node import Table, Value
from ppl.graph.point import Point

TIE = 1e-12
"""Probabilities this close, relatively, are equal: the quantile at 0.9 of ten equal outcomes is
the ninth, however 1 - 0.9 was rounded."""

_NEWTON_PASSES = 24


def solve(distribution: Distribution, point: Point, start: Value) -> Value:
    """The quantile, searched for from `start`, which may be anything, NaN included."""
    return (_gallop if distribution.whole else _newton)(distribution, point, start)


def _newton(distribution: Distribution, point: Point, start: Value) -> Value:
    """Newton's method on the log of the nearer tail, inside a shrinking bracket."""

    def step(passes: Value, x: Value, short: Value, past: Value) -> tuple[Sequence[Value], Value]:
        logtail, gap = _gap(distribution, point, x)
        short, past = np.where(gap >= 0, short, x), np.where(gap >= 0, x, past)
        run = np.exp(logtail - distribution.logpdf(x))
        # Steps are in the log of the distance from an end, in which a power law is straight.
        stretch = np.exp(-gap * run / (x - end))
        newton = np.where(abs(stretch - 1) > 1e-3, end + (x - end) * stretch, x - gap * run)
        middle = _middle(short, past)
        close = (run < np.inf) & (abs(gap) < TIE)
        if distribution.continuous:
            close = close | (newton == x) & (run > 0)
            # A step onto the end itself is taken to the double beside it.
            newton = np.where(newton == end, np.where(end == low, first, last), newton)
        adjacent = (middle <= short) | (middle >= past)
        trusted = (passes < _NEWTON_PASSES) & (short < newton) & (newton < past)
        x = np.where(close, x, np.where(adjacent, past, np.where(trusted, newton, middle)))
        return (np.where(np.isnan(gap), gap, x), short, past), close | adjacent | np.isnan(gap)

    low, high = distribution.support
    end = np.where(np.isinf(low) | (point.v < point.u) & np.isfinite(high), high, low)
    short, past = np.maximum(below(low), -HUGE), np.minimum(high, HUGE)
    first, last = above(low), below(high)
    usable = (start >= low) & (start <= high) & np.isfinite(start)
    start = np.where(usable, np.clip(start, first, last), _middle(short, past))
    return np.maximum(iterate(step, (start, short, past), _NEWTON_PASSES + 80)[0], low)


def _gallop(distribution: Distribution, point: Point, start: Value) -> Value:
    """For whole numbers: strides that grow away from `start`, ever faster, then bisection."""

    def step(_: Value, past: Value, short: Value, x: Value, stride: Value) -> Value:
        gap = _gap(distribution, point, x)[1] + TIE
        short, past = np.where(gap >= 0, short, x), np.where(gap >= 0, x, past)
        wide = (short >= 256) & (past > 4 * short)
        middle = np.floor(np.where(wide, np.sqrt(short) * np.sqrt(past), short / 2 + past / 2))
        x = np.where(gap >= 0, np.maximum(x - stride, middle), np.minimum(x + stride, middle))
        done = (middle <= short) | (middle >= past) | np.isnan(gap)
        growth = np.maximum(stride / 256, 2)
        return (np.where(np.isnan(gap), gap, past), short, x, stride * growth), done

    low, high = distribution.support
    start = np.clip(np.where(np.isfinite(start), np.rint(start), 0.0), low, high)
    bracket = np.minimum(high, HUGE), np.maximum(low - 1, -HUGE)
    return iterate(step, (*bracket, start, np.maximum(np.ceil(abs(start) * 1e-15), 1)), 2200)[0]


def inverse_of(function: Callable[[np.ndarray], np.ndarray], grid: np.ndarray) -> Inverse:
    """The inverse of a smooth monotone function, interpolated between its values on a fine grid."""
    y = function(grid)
    keep = np.isfinite(y)
    y, first = np.unique(y[keep], return_index=True)
    return Inverse(y, grid[keep][first])


class Inverse:
    """Cubic interpolation of `x` as a function of a rising `y`, from `low` to `high`."""

    def __init__(self, y: np.ndarray, x: np.ndarray) -> None:
        self.low, self.high = y[0], y[-1]
        columns = [y[:-3], y[1:-2], y[2:-1], x[:-3]]
        for order in (1, 2, 3):
            x = np.diff(x) / (y[order:] - y[:-order])
            columns.append(x[: len(y) - 3])
        self._edges, self._rows = Table(y[1:-2]), Rows(np.column_stack(columns))

    def __call__(self, y: Value) -> Value:
        y0, y1, y2, x, first, second, third = self._rows[rank(self._edges, y)]
        return x + (y - y0) * (first + (y - y1) * (second + (y - y2) * third))


def _gap(distribution: Distribution, point: Point, x: Value) -> tuple[Value, Value]:
    """The log of the point's nearer tail at x, and a gap that rises through 0 at the quantile."""
    upper = point.v < point.u
    logtail = np.log(distribution.either_tail(x, upper))
    gap = logtail - np.log(np.minimum(point.u, point.v))
    return logtail, np.where(upper, -gap, gap)


def _middle(a: Value, b: Value) -> Value:
    """About halfway in the order of doubles, so that any bracket closes in some 64 halvings."""
    near, far = np.minimum(abs(a), abs(b)), np.maximum(abs(a), abs(b))
    geometric = np.copysign(np.sqrt(np.maximum(near, TINY)) * np.sqrt(far), a / 2 + b / 2)
    middle = np.where(far / 4 > near, geometric, a + (b - a) / 2)
    return np.where((a < 0) & (b > 0), 0.0, middle)
