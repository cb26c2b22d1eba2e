"""The shortest interval with a given coverage (JCGM 101:2008, 7.7), and the errors of its ends.

An interval is placed by the probability above it. Its width is flat near the minimum, so that place
is known far less well than a quantile is.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import polynomial

from ppl.estimation.intervals.binned import Binned
from ppl.estimation.intervals.uncertain import Level, Uncertain
from ppl.graph.bounds import Bounds

_CANDIDATES = 200

Quantile = Callable[[float], tuple[Uncertain, float]]
Widths = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From places to the interval's width at each: pooled, and a row per replicate."""


def shortest(
    binned: Binned, coverage: float, quantile: Quantile, limits: Bounds, level: Level
) -> dict[str, Uncertain]:
    outside = 1 - coverage
    step = outside / _CANDIDATES
    atoms = (binned.lows == binned.highs) & (binned.masses > step)
    edges = binned.tails[1:][atoms] + 1e-12
    grid = np.union1d(np.linspace(0, outside, _CANDIDATES + 1), edges[edges <= outside])
    widths = _widths(binned, coverage)
    places = _plausible(widths, grid, level)
    fitted = _fitted(widths, places, outside, level)
    if fitted is not None:
        places, step = fitted, 0

    ends = {}
    for name, shift in ("from", coverage), ("to", 0.0):
        tails = np.clip(shift + places[::-1], 0, 1)
        low, value, high = binned.value(tails)
        if not atoms[binned.find(tails)].all():
            low = _reach(binned, quantile, min(tails[0] + step, 1))[0]
            high = _reach(binned, quantile, max(tails[2] - step, 0))[1]
        stderr = (high - low) / (2 * level.t)
        below, above = value - low - level.t * stderr, high - value - level.t * stderr
        ends[name] = Uncertain(value, np.array([stderr]), None, below, above, limits)
    return ends


def _widths(binned: Binned, coverage: float) -> Widths:
    knots = np.stack([binned.highs, binned.lows], 1)[::-1].ravel()
    weights = binned.weights[binned.sizes > 0, ::-1]
    tails = np.cumsum(weights, 1) / weights.sum(1, keepdims=True)
    tails = np.pad(tails, ((0, 0), (1, 0))).repeat(2, 1)[:, 1:-1]

    def widths(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pooled = binned.value(places) - binned.value(places + coverage)
        each = [np.interp(places, t, knots) - np.interp(places + coverage, t, knots) for t in tails]
        return np.nan_to_num(pooled, nan=math.inf, posinf=math.inf), np.array(each)

    return widths


def _error(replicates: np.ndarray) -> np.ndarray:
    return np.asarray(np.nan_to_num(replicates.std(0)) / math.sqrt(max(len(replicates) - 1, 1)))


def _plausible(widths: Widths, grid: np.ndarray, level: Level) -> np.ndarray:
    """The best place, between the first and the last whose width is not clearly greater."""
    pooled, each = widths(grid)
    best = pooled.argmin()
    alike = grid[pooled <= pooled[best] + 1.5 * level.t * _error(each - each[:, best, None])]
    return np.array([alike[0], grid[best], alike[-1]])


def _fitted(widths: Widths, places: np.ndarray, outside: float, level: Level) -> np.ndarray | None:
    """The same, more tightly, where a polynomial follows the widths around all plausible places.

    The difference between fits of two degrees is added to the error, for what neither follows.
    """
    centre, x = (places[0] + places[2]) / 2, np.linspace(-1, 1, 81)
    reach = 0.7 * min(centre, outside - centre)
    while reach > max(places[2] - centre, outside / 50):
        pooled, each = widths(centre + reach * x)
        rows = np.vstack([pooled, each]) - pooled[40]
        if not np.isfinite(rows).all():
            return None
        rough, fine = (polynomial.polyfit(x, rows.T, degree) for degree in (4, 6))
        misfit = rows - polynomial.polyval(x, fine)
        noise = np.hypot(_error(misfit[1:]), 2e-6 * pooled[40])  # the bins blur it a little too
        if np.sum(misfit[0] ** 2) < 3 * np.sum(noise**2):
            (first, error), (second, _) = _least(rough), _least(fine)
            margin = level.t * error + abs(first - second)
            if margin * reach < places[2] - centre and abs(first) + margin < 0.8:
                return np.asarray(centre + reach * (first + margin * np.array([-1, 0, 1])))
        reach /= 1.5
    return None


def _least(coefficients: np.ndarray) -> tuple[float, float]:
    """Where the pooled polynomial is least, and the standard error of that."""
    x = np.linspace(-1, 1, 20001)
    place = x[polynomial.polyval(x, coefficients[:, 0]).argmin()]
    slopes, bends = (polynomial.polyval(place, polynomial.polyder(coefficients, k)) for k in (1, 2))
    bend = bends[0] - _error(bends[1:])
    return place, float(_error(slopes[1:]) / bend) + 1e-4 if bend > 0 else math.inf


def _reach(binned: Binned, quantile: Quantile, tail: float) -> Bounds:
    """A quantile's interval. A shortest interval that ends at the last sample ends at a limit of
    the support, which lies beyond that sample by about the spacing of those before it."""
    _, margin = quantile(tail)
    low, high = binned.interval(tail, margin)
    if math.isinf(low):
        low = 2 * binned.lows[0] - binned.highs[binned.find(1 - 5 * margin)]
    if math.isinf(high):
        high = 2 * binned.highs[-1] - binned.lows[binned.find(5 * margin)]
    return low, high
