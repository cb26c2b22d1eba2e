"""Finding the peaks of a function of one number, at any scale."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.distributions.numerics.panels import LogDensity
from ppl.graph.node import Value

_MOST_PEAKS = 200
_MOST_POINTS = 2_000_000
_ZOOM = np.linspace(0, 1, 33)


def scan(low: float, high: float) -> np.ndarray:
    """Rising points inside the range: evenly spread, and geometrically from its ends and zero."""
    octaves = np.concatenate([np.arange(-1020, 1020, 4), np.arange(-40, 40, 1 / 16)])
    distances = np.exp2(octaves)
    parts = [-distances, [0.0], distances]
    if np.isfinite(low) and np.isfinite(high):
        parts.append(low + (high / 2 - low / 2) * np.linspace(0, 2, 2049))
    parts += [end + side * distances for end, side in ((low, 1), (high, -1)) if np.isfinite(end)]
    x = np.unique(np.concatenate(parts))
    return x[(x > low) & (x < high)]


def peaks(function: LogDensity, low: float, high: float, hints: Value = ()) -> list[float]:
    """The highest local maxima that a scan brackets, each followed to the nearest double.

    The scan takes in the `hints`, and a point between each two.
    """
    hints = np.unique(hints)
    x = np.union1d(scan(low, high), np.append(hints, hints[:-1] / 2 + hints[1:] / 2))
    if len(x) < 3:
        return []
    y = _heights(function, x)
    # A run of values that are equal, or equal but for rounding, counts as one point.
    step = np.nan_to_num(np.diff(y))
    moves = np.flatnonzero(abs(step) > 1e-9 * (1 + np.minimum(abs(y[1:]), abs(y[:-1]))))
    turns = np.flatnonzero((step[moves[:-1]] > 0) & (step[moves[1:]] < 0))
    turns = turns[np.argsort(-y[moves[turns] + 1], kind="stable")[:_MOST_PEAKS]]
    left, right = x[moves[turns]], x[moves[turns + 1] + 1]
    return [float(point) for point in _climb(function, left, x[moves[turns] + 1], right)]


def summits(
    function: Callable[[np.ndarray, np.ndarray], np.ndarray], count: int, low: float, high: float
) -> Value:
    """For each k below `count`, the x at which `function(k, x)` is highest."""

    def by_row(x: np.ndarray) -> np.ndarray:
        return function(np.repeat(np.arange(float(count)), len(x) // count), x)

    x = scan(low, high)
    x = x[:: 1 + count * len(x) // _MOST_POINTS]
    top = _heights(by_row, np.tile(x, (count, 1))).argmax(axis=1)
    return _climb(by_row, *(x.take(top + shift, mode="clip") for shift in (-1, 0, 1)))


def _climb(function: LogDensity, left: Value, best: Value, right: Value) -> Value:
    rows = np.arange(len(best))
    for _ in range(15 if len(best) else 0):
        grid = np.sort(np.column_stack([left[:, None] + np.outer(right - left, _ZOOM), best]))
        heights = _heights(function, grid)
        best = grid[rows, heights.argmax(axis=1)]
        reach = (right - left) * _ZOOM[1]
        left, right = np.maximum(best - reach, left), np.minimum(best + reach, right)
        if (np.ptp(heights, axis=1) < 1e-9).all():
            break
    return best


def _heights(function: LogDensity, x: np.ndarray) -> Value:
    y = np.broadcast_to(function(x.ravel()), x.size).reshape(x.shape)
    return np.nan_to_num(y, nan=-np.inf, posinf=np.inf, neginf=-np.inf)


def zeros(function: LogDensity, low: float, high: float) -> list[float]:
    """The sign changes that a scan brackets, each to the nearest double; none if they abound."""
    x = scan(low, high)
    y = np.broadcast_to(function(x), x.shape)
    x, y = x[(y < 0) | (y > 0)], y[(y < 0) | (y > 0)]
    changes = np.flatnonzero((y[:-1] < 0) != (y[1:] < 0))
    if not 0 < len(changes) <= _MOST_PEAKS:
        return []
    left, right, rows = x[changes], x[changes + 1], np.arange(len(changes))
    for _ in range(12):
        grid = np.sort(np.column_stack([left[:, None] + np.outer(right - left, _ZOOM[:-1]), right]))
        crossed = _heights(function, grid) * np.sign(y[changes, None]) <= 0
        at = np.maximum(crossed.argmax(axis=1), 1)
        left, right = grid[rows, at - 1], grid[rows, at]
    nearer = abs(function(left)) < abs(function(right))
    return [float(point) for point in np.where(nearer, left, right) if abs(point) > 1e-300]
