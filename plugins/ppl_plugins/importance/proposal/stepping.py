"""Fitting `Steps` to weighted points.

A block of coordinates is one variable's passes of a loop. They share a fit unless their own are
clearly better, so that a thousand of them need no more points than one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl.plugin import Value
from ppl_plugins.importance.proposal.steps import Gates, Steps, upper_tail

_BINS = 384
_MOST_EDGES = 4
_UNLUCKY = 3.0  # points that a piece may have missed by chance
_PENALTY = 7.0  # the log likelihood that an edge must gain
_NARROWEST = 0.8  # below 0.71, the weights would have no variance


def fit(
    z: np.ndarray,
    share: np.ndarray,
    worth: float,
    blocks: Sequence[range],
    cliffs: np.ndarray,
    gates: Gates,
) -> Steps | None:
    """The steps of points that are `worth` so many independent ones, or None if they look standard.

    `cliffs` has, for each coordinate, a value at which the model is known to jump, or NaN.
    """
    share = share * gates.open(z)
    count = np.maximum(worth * share.sum(axis=1, keepdims=True), 1e-9)
    share *= worth / count
    # Steps alone suit a sudden change. A gradual one needs a normal moved to it, and steps on that.
    shift, scale = _placed(z, share, count[:, 0], blocks)
    x = (z - shift[:, None]) / scale[:, None]
    edges, ratios, sudden = _stepped(z, share, count, blocks, cliffs)
    moved_edges, moved_ratios, gradual = _stepped(x, share, count, blocks, cliffs * np.nan)
    gradual += np.einsum("jn,jn->j", z * z - x * x, share) / 2 - np.log(scale)
    for rows in blocks:
        fitted = len(set(shift[rows])) + len(set(scale[rows])) - 2  # each gains about 1 by chance
        if ((gradual - sudden)[rows] * count[rows, 0]).sum() > fitted:
            edges[rows], ratios[rows] = moved_edges[rows], moved_ratios[rows]
        else:
            shift[rows], scale[rows] = 0.0, 1.0
    used = int(np.isfinite(edges).sum(axis=1).max())
    if not (used or shift.any() or (scale != 1).any()):
        return None
    return Steps(shift, scale, edges[:, :used], ratios[:, : used + 1], gates)


def _stepped(
    x: np.ndarray, share: np.ndarray, count: np.ndarray, blocks: Sequence[range], cliffs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each coordinate's edges, its ratios, and the mean log ratio of its points."""
    seen = np.append(x[share > 0], cliffs)
    grid = _Grid(np.nanmin(seen), np.nanmax(seen))
    through, known = grid.cumulative(x, share), grid.outside(cliffs)
    cuts = grid.cut(through, count, known)
    # Any known cliff may be the one crossed, even if no point has shown it.
    near_ends = np.where(cliffs[:, None] > 0, _closed(cuts)[:, :-1], _closed(cuts)[:, 1:])
    beyond = (near_ends == known[:, None]) & (known < _BINS)[:, None]
    expected = np.maximum(grid.nominal(cuts), beyond / len(x))
    drawn = _topped_up(grid.pieces(through, cuts), expected, count)
    for block in (slice(block.start, block.stop) for block in blocks if len(block) > 1):
        if np.ptp(known[block]) == 0:
            _pool(grid, through[block], cuts[block], drawn[block], count[block], known[block][:1])
    # Keeping a little of the normal itself bounds each ratio away from zero.
    nominal = grid.nominal(cuts)
    kept = 0.4 / max((abs(drawn - nominal) * count).sum() / count.max() / 2, 4)
    ratios = kept + (1 - kept) * np.divide(
        drawn, np.maximum(nominal, 1e-305), out=np.ones_like(drawn), where=nominal > 0
    )
    ratios /= (ratios * nominal).sum(axis=1, keepdims=True)
    return grid.ends[cuts], ratios, grid.likelihood(through, cuts, drawn)


def _placed(
    z: np.ndarray, share: np.ndarray, count: np.ndarray, blocks: Sequence[range]
) -> tuple[np.ndarray, np.ndarray]:
    """Each coordinate's mean and sd."""
    mean = np.einsum("jn,jn->j", z, share)
    variance = np.einsum("jn,jn->j", (z - mean[:, None]) ** 2, share).clip(0.25)
    shift, log_scale = np.zeros(len(z)), np.zeros(len(z))
    for rows in blocks:
        points = np.where(count[rows] > 5, count[rows], 0.0)
        if points.any():
            shift[rows] = _shrunk(mean[rows], points / np.average(variance[rows], weights=points))
            log_scale[rows] = _shrunk(np.log(variance[rows]) / 2, 2 * points)
    return shift, np.maximum(np.exp(log_scale), _NARROWEST)


def _shrunk(estimates: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Towards their mean (James and Stein 1961), which is zero unless it stands clear of noise."""
    size, total = np.count_nonzero(precision), precision.sum()
    common = (estimates * precision).sum() / total
    common *= common**2 * total > 9
    excess = ((estimates - common) ** 2 * precision).sum() - size
    signal = precision * excess / total if excess > 4 * np.sqrt(2 * size) else 0.0
    return np.asarray(common + signal / (1 + signal) * (estimates - common))


def _pool(
    grid: _Grid,
    through: np.ndarray,
    cuts: np.ndarray,
    drawn: np.ndarray,
    count: np.ndarray,
    known: np.ndarray,
) -> None:
    """Writes a block's common fit over the `cuts` and `drawn` of the coordinates that it suits."""
    points = count.sum(keepdims=True)
    pooled = (through * count).sum(axis=0, keepdims=True) / points
    common = grid.cut(pooled, points, known)
    usual = _topped_up(grid.pieces(pooled, common), grid.nominal(common), points)
    # A coordinate seen too seldom to show its own edges probably has the common ones.
    bare = (cuts == _BINS).all(axis=1)
    cuts[bare] = common
    drawn[bare] = _topped_up(grid.pieces(through[bare], common), usual, count[bare])
    own = grid.likelihood(through, cuts, drawn)
    own -= _PENALTY * (1 + (cuts < _BINS).sum(axis=1) / 2) / count[:, 0]
    alike = grid.likelihood(through, common, usual) >= own
    cuts[alike], drawn[alike] = common, usual


def _topped_up(seen: np.ndarray, expected: np.ndarray, count: np.ndarray) -> np.ndarray:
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
        masses = [np.bincount(*row, _BINS) for row in zip(bins, share, strict=True)]
        return np.pad(np.cumsum(masses, axis=1), ((0, 0), (1, 0)))

    def outside(self, cliffs: np.ndarray) -> np.ndarray:
        """The last place that is nearer zero than each cliff."""
        place = (cliffs - self._low) / self._width
        place = np.where(cliffs > 0, np.floor(place), np.ceil(place)).clip(1, _BINS - 1)
        return np.array(np.nan_to_num(place, nan=_BINS), np.intp)

    def cut(self, through: np.ndarray, count: np.ndarray, known: np.ndarray) -> np.ndarray:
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
            going = forced | (gain.max(axis=1) * count[rows, 0] > _PENALTY)
            best = np.where(forced, known[rows], gain.argmax(axis=1))[going, None]
            rows = rows[going]
            cuts[rows, edge] = best[:, 0]
            low = np.where(at >= best, np.maximum(low[going], best), low[going])
            high = np.where(at < best, np.minimum(high[going], best), high[going])
        cuts.sort(axis=1)
        return np.sort(np.where(cuts == known[:, None], cuts, self._eased(through, cuts, count)))

    def _eased(self, through: np.ndarray, cuts: np.ndarray, count: np.ndarray) -> np.ndarray:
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
        return np.asarray(np.where(self.ends[low] > 0, upper, lower))


def _closed(cuts: np.ndarray) -> np.ndarray:
    return np.hstack([np.zeros_like(cuts[:, :1]), cuts, np.full_like(cuts[:, :1], _BINS)])


def _gain(mass: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    return np.asarray(mass * np.log(np.maximum(mass, 1e-300) / np.maximum(nominal, 1e-305)))
