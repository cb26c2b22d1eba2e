"""An outcome's shape, read from its bins: a histogram and a cumulative curve."""

from __future__ import annotations

import math

import numpy as np

from ppl.estimation.intervals.binned import Binned
from ppl.estimation.results import Histogram

_BARS = 48


def histogram(binned: Binned) -> Histogram:
    """Bars over the middle 99%: one a value, whole numbers wide, or on a log scale if skewed."""
    atoms = binned.lows == binned.highs
    low, median, high = binned.value(np.array([0.995, 0.5, 0.005]))
    middle = slice(binned.find(0.9995), binned.find(0.0005) + 1)
    if atoms[middle].all() and len(atoms[middle]) <= 40:
        middle = slice(None) if len(binned) <= 12 and atoms.all() else middle
        below, above = (
            binned.masses[: middle.start or 0].sum(),
            binned.masses[middle.stop or len(binned) :].sum(),
        )
        return Histogram(
            binned.masses[middle].tolist(), None, binned.lows[middle].tolist(), below, above
        )
    if not high > low:
        low, high = binned.lows[0], binned.highs[-1]
    low, high = np.clip([low, high], -1e300, 1e300)
    whole = bool(np.all(binned.lows == np.rint(binned.lows)))
    logarithmic = bool(low > 0 and high - median > 12 * (median - low) and high > 30 * low)
    if logarithmic:
        edges = np.geomspace(low, high, _BARS + 1)
        edges = np.unique(np.rint(edges)) - 0.5 if whole else edges
    else:
        width = _round_up((high - low) / _BARS)
        width = math.ceil(width) if whole else width
        edges = np.arange(np.floor(low / width), np.floor(high / width) + 2) * width - 0.5 * whole
    tails = _tail_from(binned, edges)
    probabilities = np.maximum(-np.diff(tails), 0).tolist()
    below = max(binned.tails[0] - tails[0], 0)
    return Histogram(probabilities, edges.tolist(), None, below, tails[-1], logarithmic)


def cumulative(binned: Binned) -> list[tuple[float, float]]:
    levels = np.linspace(0.0025, 0.9975, 200)
    pairs = zip(binned.value(1 - levels).tolist(), levels.tolist(), strict=True)
    return [(value, level) for value, level in pairs if math.isfinite(value)]


def _tail_from(binned: Binned, values: np.ndarray) -> np.ndarray:
    """The probability of each value or more."""
    k = np.minimum(np.searchsorted(binned.highs, values), len(binned) - 1)
    low, high = binned.lows[k], binned.highs[k]
    share = np.where(values <= low, 1, np.clip(np.nan_to_num((high - values) / (high - low)), 0, 1))
    return np.asarray(binned.tails[k + 1] + share * binned.masses[k])


def _round_up(width: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(width, 1e-300)))
    return next(unit * factor for factor in (1, 2, 2.5, 5, 10, 20) if unit * factor >= width)
