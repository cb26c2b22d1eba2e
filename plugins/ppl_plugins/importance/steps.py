"""A component that makes parts of each coordinate's range likelier, independently.

Any 5 of 200 parts failing is billions of regions, too many for a normal each. But it is close to
each part failing with a chance of 5 in 200, and so are one large loss among many, and a count.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ppl.plugin import Point, Value

_BINS = 384
_MOST_EDGES = 5
_PENALTY = 7.0  # the log likelihood that an edge must gain


@dataclass(frozen=True, eq=False)
class Steps:
    """Each coordinate is its `shift` plus a normal whose density is scaled between `edges`.

    `edges` has a row per coordinate, padded with infinity, and `ratios` one column more.
    """

    shift: np.ndarray
    edges: np.ndarray
    ratios: np.ndarray

    @functools.cached_property
    def quantile_tables(self) -> list[np.ndarray]:
        """By coordinate and piece: where it ends, and the line that takes a uniform's u and v on."""
        ends = np.pad(self.edges, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        below, above = _upper_tail(-ends), _upper_tail(ends)
        mass = self.ratios * _between(ends, below, above, np.s_[:, :-1], np.s_[:, 1:])
        through = np.cumsum(mass, axis=1)
        after = np.cumsum(mass[:, ::-1], axis=1)[:, ::-1] - mass
        slope = 1 / self.ratios
        start_u, start_v = below[:, :-1] - (through - mass) * slope, above[:, 1:] - after * slope
        return [np.where(ends[:, 1:] < np.inf, through, 2.0), start_u, start_v, slope]

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        rows = np.arange(len(self.shift))[:, None]
        u = rng.random((len(rows), count))
        tables = [lambda piece, t=table: t[rows, piece] for table in self.quantile_tables]
        point = tilted(Point(u, 1 - u), self.edges.shape[1], *tables)  # type: ignore[arg-type]
        z = np.interp(-np.log(np.minimum(point.u, point.v)), *_normal_tails())
        return np.asarray(self.shift[:, None] + np.copysign(z, point.u - point.v))

    def log_ratio(self, z: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero((self.shift != 0) | (self.ratios != 1).any(axis=1))
        logs = np.log(self.ratios[rows])
        terms = log_term(
            z[rows],
            self.shift[rows, None],
            self.edges.shape[1],
            lambda piece: self.edges[rows, piece, None],
            lambda piece: logs[:, piece, None],
        )
        return np.asarray(terms.sum(axis=0))


Column = Callable[[Value], Value]


def tilted(
    point: Point, edges: int, end: Column, start_u: Column, start_v: Column, slope: Column
) -> Point:
    """The uniform whose normal quantile is one coordinate's draw, before its shift."""
    piece: Value = 0
    for edge in range(edges):
        piece = piece + np.where(point.u > end(edge), 1, 0)
    u, v = start_u(piece) + slope(piece) * point.u, start_v(piece) + slope(piece) * point.v
    return Point(np.maximum(u, 1e-305), np.maximum(v, 1e-305))


def log_term(z: Value, shift: Value, edges: int, edge: Column, log_ratio: Column) -> Value:
    """One coordinate's density over the standard normal's, as a logarithm."""
    x, term = z - shift, log_ratio(0)
    for piece in range(edges):
        term = np.where(x > edge(piece), log_ratio(piece + 1), term)
    return term + shift * (z - shift / 2)


def fit(z: np.ndarray, share: np.ndarray, count: float, blocks: Sequence[range]) -> Steps | None:
    """The steps of points worth `count` independent ones, or None if they show none.

    The coordinates of a block, which are one variable's passes, share their steps unless their
    own are clearly better.
    """
    dimension = len(z)
    mean = (z * share).sum(axis=1)
    shift = np.where((abs(mean) > 1) & ((z * z * share).sum(axis=1) < mean**2 + 1.5), mean, 0.0)
    x = z - shift[:, None]
    ends = np.linspace(x.min() - 1e-9, x.max() + 1e-9, _BINS + 1)
    bins = ((x - ends[0]) / (ends[1] - ends[0])).astype(np.intp).clip(0, _BINS - 1)
    bins += _BINS * np.arange(dimension)[:, None]
    masses = np.bincount(bins.ravel(), np.tile(share, dimension), dimension * _BINS)
    masses = masses.reshape(dimension, _BINS)
    ends[[0, -1]] = -np.inf, np.inf
    through = np.pad(np.cumsum(masses, axis=1), ((0, 0), (1, 0)))
    grid = _Grid(ends)
    cuts = grid.cut(through, count)
    drawn = grid.pieces(through, cuts)
    for block in (block for block in blocks if len(block) > 1):
        rows = np.arange(block.start, block.stop)
        pooled = through[rows].mean(axis=0, keepdims=True)
        pooled_cuts = grid.cut(pooled, count * len(rows))
        pooled_drawn = grid.pieces(pooled, pooled_cuts)
        own = grid.likelihood(through[rows], cuts[rows], drawn[rows])
        own -= _PENALTY * (1 + (cuts[rows] < _BINS).sum(axis=1) / 2) / count
        alike = rows[grid.likelihood(through[rows], pooled_cuts, pooled_drawn) >= own]
        cuts[alike], drawn[alike] = pooled_cuts, pooled_drawn
    used = (cuts < _BINS).any(axis=0)
    if not used.any():
        return None
    # Keeping a little of the normal itself bounds each ratio away from zero.
    kept = min(0.1, 0.3 / np.count_nonzero((cuts < _BINS).any(axis=1)))
    ratios = kept + (1 - kept) * drawn / np.maximum(grid.nominal(cuts), 1e-305)
    ratios[(cuts == _BINS).all(axis=1)] = 1
    return Steps(shift, ends[cuts[:, used]], ratios[:, : used.sum() + 1])


class _Grid:
    """Bins of the normal, and rows of rising `cuts` between them, padded with `_BINS`."""

    def __init__(self, ends: np.ndarray) -> None:
        self._tails = ends, _upper_tail(-ends), _upper_tail(ends)

    def cut(self, through: np.ndarray, count: float) -> np.ndarray:
        """Adds the edge that gains the most likelihood, for as long as one gains enough."""
        cuts = np.full((len(through), _MOST_EDGES), _BINS)
        rows, at = np.arange(len(through)), np.arange(_BINS + 1)
        low, high = np.zeros(through.shape, np.intp), np.full(through.shape, _BINS)
        for edge in range(_MOST_EDGES):
            here = through[rows]
            left = here - np.take_along_axis(here, low, axis=1)
            right = np.take_along_axis(here, high, axis=1) - here
            before, after = _between(*self._tails, low, at), _between(*self._tails, at, high)
            gain = _gain(left, before) + _gain(right, after) - _gain(left + right, before + after)
            going = gain.max(axis=1) * count > _PENALTY
            rows, best = rows[going], gain[going].argmax(axis=1)[:, None]
            cuts[rows, edge] = best[:, 0]
            low = np.where(at >= best, np.maximum(low[going], best), low[going])
            high = np.where(at < best, np.minimum(high[going], best), high[going])
        return np.sort(cuts, axis=1)

    def pieces(self, through: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        return np.diff(np.take_along_axis(through, _closed(cuts), axis=1), axis=1)

    def nominal(self, cuts: np.ndarray) -> np.ndarray:
        return _between(*self._tails, _closed(cuts)[:, :-1], _closed(cuts)[:, 1:])

    def likelihood(self, through: np.ndarray, cuts: np.ndarray, drawn: np.ndarray) -> np.ndarray:
        ratios = np.maximum(drawn / np.maximum(self.nominal(cuts), 1e-305), 1e-3)
        return np.asarray((self.pieces(through, cuts) * np.log(ratios)).sum(axis=1))


def _closed(cuts: np.ndarray) -> np.ndarray:
    return np.hstack([np.zeros_like(cuts[:, :1]), cuts, np.full_like(cuts[:, :1], _BINS)])


def _gain(mass: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    return np.asarray(mass * np.log(np.maximum(mass, 1e-300) / np.maximum(nominal, 1e-305)))


def _between(
    ends: np.ndarray, below: np.ndarray, above: np.ndarray, low: Value, high: Value
) -> np.ndarray:
    """The normal's probability between two ends, from the tail that keeps its digits."""
    return np.where(ends[low] > 0, above[low] - above[high], below[high] - below[low])


def _upper_tail(z: np.ndarray) -> np.ndarray:
    # Importing scipy.special for this would take longer than most searches.
    return np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2  # type: ignore[no-any-return]


@functools.cache
def _normal_tails() -> tuple[np.ndarray, np.ndarray]:
    """A table of the normal quantile, good to 1e-4: enough for fitting, which alone uses it."""
    z = np.linspace(0, 6.12, 512) ** 2
    return -np.log(_upper_tail(z)), z
