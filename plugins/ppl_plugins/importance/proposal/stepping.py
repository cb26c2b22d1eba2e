"""Fitting `Steps` to weighted points.

A block of coordinates is one variable's passes of a loop. They share a fit unless their own are
clearly better, so that a thousand of them need no more points than one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl.plugin import Value
from ppl_plugins.importance.proposal.steps import Steps, upper_tail

_BINS = 384
_MOST_EDGES = 4
_UNLUCKY = 3.0  # points that a piece may have missed by chance
_PENALTY = 7.0  # the log likelihood that an edge must gain
_NARROWEST = 0.8  # below 0.71, the weights would have no variance


def fit(
    z: np.ndarray, share: np.ndarray, count: float, blocks: Sequence[range], cliffs: np.ndarray
) -> Steps | None:
    """The steps of points worth `count` independent ones, or None if they look standard.

    `cliffs` has, for each coordinate, a value at which the model is known to jump, or NaN.
    """
    shift, scale = _placed(z, share, count, blocks, np.isnan(cliffs))
    x = (z - shift[:, None]) / scale[:, None]
    grid = _Grid(np.fmin.reduce(cliffs, initial=x.min()), np.fmax.reduce(cliffs, initial=x.max()))
    through, known = grid.cumulative(x, share), grid.outside(cliffs)
    cuts = grid.cut(through, count, known)
    # Any known cliff may be the one crossed, even if no point has shown it.
    starts = np.hstack([np.zeros((len(z), 1), np.intp), cuts])
    beyond = np.where(cliffs[:, None] > 0, starts, _closed(cuts)[:, 1:]) == known[:, None]
    expected = np.maximum(grid.nominal(cuts), beyond * (known < _BINS)[:, None] / len(z))
    drawn = _topped_up(grid.pieces(through, cuts), expected, count)
    for block in (slice(block.start, block.stop) for block in blocks if len(block) > 1):
        if np.ptp(known[block]) == 0:
            _pool(grid, through[block], cuts[block], drawn[block], count, known[block][:1])
    used, nominal = (cuts < _BINS).any(axis=0), grid.nominal(cuts)
    if not (used.any() or shift.any() or (scale != 1).any()):
        return None
    # Keeping a little of the normal itself bounds each ratio away from zero.
    kept = 0.4 / max(abs(drawn - nominal).sum() / 2, 4)
    ratios = np.where(nominal > 0, kept + (1 - kept) * drawn / nominal, 1.0)
    ratios /= (ratios * nominal).sum(axis=1, keepdims=True)
    return Steps(shift, scale, grid.ends[cuts[:, used]], ratios[:, : used.sum() + 1])


def _placed(
    z: np.ndarray, share: np.ndarray, count: float, blocks: Sequence[range], smooth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and sd of coordinates that look normal, and the mean of those that moved whole."""
    mean = np.einsum("jn,n->j", z, share)
    squares = (z - mean[:, None]) ** 2
    variance = np.einsum("jn,n->j", squares, share)
    kurtosis = np.einsum("jn,jn,n->j", squares, squares, share) / variance**2
    normal = smooth & (abs(kurtosis - 3) < 0.8) & (variance > 0.4)
    shift = np.where(smooth & (abs(mean) > 1) & (variance < 1.5), mean, 0.0)
    log_scale = np.zeros(len(z))
    for block in blocks:
        rows = block.start + np.flatnonzero(normal[block])
        if len(rows) > len(block) / 2:
            shift[rows] = _shrunk(mean[rows], variance[rows].mean() / count)
            log_scale[rows] = _shrunk(np.log(variance[rows]) / 2, 0.5 / count)
    return shift, np.maximum(np.exp(log_scale), _NARROWEST)


def _shrunk(estimates: np.ndarray, noise: float) -> np.ndarray:
    """Towards their mean (James and Stein 1961), which is zero unless it stands clear of noise."""
    size, common = len(estimates), estimates.mean()
    common *= common**2 * size > 9 * noise
    excess = ((estimates - common) ** 2).mean() / noise
    weight = 1 - 1 / excess if excess > 1 + 4 * np.sqrt(2 / size) else 0.0
    return np.asarray(common + weight * (estimates - common))


def _pool(
    grid: _Grid,
    through: np.ndarray,
    cuts: np.ndarray,
    drawn: np.ndarray,
    count: float,
    known: np.ndarray,
) -> None:
    """Writes a block's common fit over the `cuts` and `drawn` of the coordinates that it suits."""
    pooled, points = through.mean(axis=0, keepdims=True), count * len(through)
    common = grid.cut(pooled, points, known)
    usual = _topped_up(grid.pieces(pooled, common), grid.nominal(common), points)
    # A coordinate seen too seldom to show its own edges probably has the common ones.
    bare = (cuts == _BINS).all(axis=1)
    cuts[bare], drawn[bare] = common, _topped_up(grid.pieces(through[bare], common), usual, count)
    own = grid.likelihood(through, cuts, drawn)
    own -= _PENALTY * (1 + (cuts < _BINS).sum(axis=1) / 2) / count
    alike = grid.likelihood(through, common, usual) >= own
    cuts[alike], drawn[alike] = common, usual


def _topped_up(seen: np.ndarray, expected: np.ndarray, count: float) -> np.ndarray:
    drawn = seen + np.minimum(expected, _UNLUCKY / count)
    return np.asarray(drawn / drawn.sum(axis=1, keepdims=True))


class _Grid:
    """Bins of the normal. Rows of `cuts` are rising places between them, padded with `_BINS`."""

    def __init__(self, low: float, high: float) -> None:
        self._low, self._width = low - 0.1, (high - low + 0.2) / _BINS
        self.ends = self._low + self._width * np.arange(_BINS + 1)
        self.ends[[0, -1]] = -np.inf, np.inf
        self._below, self._above = upper_tail(-self.ends), upper_tail(self.ends)

    def cumulative(self, x: np.ndarray, share: np.ndarray) -> np.ndarray:
        """By coordinate, the share of the points that lie before each place."""
        bins = ((x - self._low) / self._width).astype(np.intp).clip(0, _BINS - 1)
        masses = [np.bincount(row, share, _BINS) for row in bins]
        return np.pad(np.cumsum(masses, axis=1), ((0, 0), (1, 0)))

    def outside(self, cliffs: np.ndarray) -> np.ndarray:
        """The last place that is nearer zero than each cliff."""
        place = (cliffs - self._low) / self._width
        place = np.where(cliffs > 0, np.floor(place), np.ceil(place)).clip(1, _BINS - 1)
        return np.array(np.nan_to_num(place, nan=_BINS), np.intp)

    def cut(self, through: np.ndarray, count: float, known: np.ndarray) -> np.ndarray:
        """After the `known` edge, adds the one that gains most likelihood, while that is enough."""
        cuts = np.full((len(through), _MOST_EDGES), _BINS)
        rows, at = np.arange(len(through)), np.arange(_BINS + 1)
        low, high = np.zeros(through.shape, np.intp), np.full(through.shape, _BINS)
        for edge in range(_MOST_EDGES):
            here = through[rows]
            left = here - np.take_along_axis(here, low, axis=1)
            right = np.take_along_axis(here, high, axis=1) - here
            before, after = self._between(low, at), self._between(at, high)
            gain = _gain(left, before) + _gain(right, after) - _gain(left + right, before + after)
            forced = (known[rows] < _BINS) & (edge == 0)
            going = forced | (gain.max(axis=1) * count > _PENALTY)
            best = np.where(forced, known[rows], gain.argmax(axis=1))[going, None]
            rows = rows[going]
            cuts[rows, edge] = best[:, 0]
            low = np.where(at >= best, np.maximum(low[going], best), low[going])
            high = np.where(at < best, np.minimum(high[going], best), high[going])
        cuts.sort(axis=1)
        return np.sort(np.where(cuts == known[:, None], cuts, self._eased(through, cuts, count)))

    def _eased(self, through: np.ndarray, cuts: np.ndarray, count: float) -> np.ndarray:
        """Moves each sheer edge outwards: the last point seen is short of where a region ends."""
        seen = self.pieces(through, cuts)
        ratios = seen / np.maximum(self.nominal(cuts), 1e-305)
        rises = ratios[:, 1:] > ratios[:, :-1]
        low, high = (f(ratios[:, 1:], ratios[:, :-1]) for f in (np.minimum, np.maximum))
        points = np.maximum(count * np.where(rises, seen[:, 1:], seen[:, :-1]), 1)
        reach = np.log1p(2 * _UNLUCKY / points) / np.maximum(abs(self.ends[cuts]), 1)
        bins = np.ceil(0.5 + reach / self._width).astype(np.intp)
        moved = np.clip(cuts - np.where(rises, bins, -bins), 1, _BINS - 1)
        return np.where((cuts < _BINS) & (high > 5 * low), moved, cuts)

    def pieces(self, through: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        return np.diff(np.take_along_axis(through, _closed(cuts), axis=1), axis=1)

    def nominal(self, cuts: np.ndarray) -> np.ndarray:
        return self._between(_closed(cuts)[:, :-1], _closed(cuts)[:, 1:])

    def likelihood(self, through: np.ndarray, cuts: np.ndarray, drawn: np.ndarray) -> np.ndarray:
        ratios = np.maximum(drawn / np.maximum(self.nominal(cuts), 1e-305), 1e-3)
        return np.asarray((self.pieces(through, cuts) * np.log(ratios)).sum(axis=1))

    def _between(self, low: Value, high: Value) -> np.ndarray:
        """The normal's probability between two places, from the tail that keeps its digits."""
        upper, lower = self._above[low] - self._above[high], self._below[high] - self._below[low]
        return np.where(self.ends[low] > 0, upper, lower)


def _closed(cuts: np.ndarray) -> np.ndarray:
    return np.hstack([np.zeros_like(cuts[:, :1]), cuts, np.full_like(cuts[:, :1], _BINS)])


def _gain(mass: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    return np.asarray(mass * np.log(np.maximum(mass, 1e-300) / np.maximum(nominal, 1e-305)))
