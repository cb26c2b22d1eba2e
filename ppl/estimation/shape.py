"""An outcome's shape, read from its bins: the shortest interval, a histogram, a cumulative curve."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ppl.estimation.binned import Binned
from ppl.estimation.results import Histogram
from ppl.estimation.uncertain import Level, Uncertain
from ppl.graph.bounds import Bounds

_BARS = 48
_CANDIDATES = 200


def shortest(
    binned: Binned,
    coverage: float,
    quantile: Callable[[float], tuple[Uncertain, float]],
    limits: Bounds,
    level: Level,
) -> dict[str, Uncertain]:
    """The ends of the shortest interval with this coverage (JCGM 101:2008, 7.7).

    Its width is flat near the minimum, so its position is known far less well than a quantile.
    Each end's interval spans every position whose width is not clearly greater than the least.
    """
    outside = 1 - coverage
    step = outside / _CANDIDATES
    atoms = (binned.lows == binned.highs) & (binned.masses > step)
    edges = binned.tails[1:][atoms] + 1e-12
    uppers = np.union1d(np.linspace(0, outside, _CANDIDATES + 1), edges[edges <= outside])
    widths = binned.value(uppers) - binned.value(uppers + coverage)
    widths = np.nan_to_num(widths, nan=math.inf, posinf=math.inf)
    best = widths.argmin()

    knots = np.stack([binned.highs, binned.lows], 1)[::-1].ravel()
    replicates = []
    for weights in binned.weights[binned.sizes > 0]:
        tails = np.append(0, np.cumsum(weights[::-1]) / weights.sum()).repeat(2)[1:-1]
        replicates.append(
            np.interp(uppers, tails, knots) - np.interp(uppers + coverage, tails, knots)
        )
    excesses = np.array(replicates) - np.array(replicates)[:, best, None]
    noise = 1.5 * level.t * np.nan_to_num(excesses.std(0)) / math.sqrt(max(len(replicates) - 1, 1))
    plausible = uppers[widths <= widths[best] + noise]

    ends = {}
    for name, shift in ("from", coverage), ("to", 0.0):
        tails = np.clip(shift + np.array([plausible[-1], uppers[best], plausible[0]]), 0, 1)
        low, value, high = binned.value(tails)
        if not atoms[binned.find(tails)].all():
            low = _reach(binned, quantile, min(tails[0] + step, 1), level)[0]
            high = _reach(binned, quantile, max(tails[2] - step, 0), level)[1]
        stderr = (high - low) / (2 * level.t)
        slack = value - low - level.t * stderr, high - value - level.t * stderr
        ends[name] = Uncertain(value, np.array([stderr]), None, *slack, limits)
    return ends


def _reach(
    binned: Binned, quantile: Callable[[float], tuple[Uncertain, float]], tail: float, level: Level
) -> Bounds:
    """A quantile's interval. A shortest interval that ends at the last sample ends at a limit of
    the support, which lies beyond that sample by about the spacing of those before it."""
    _, margin = quantile(tail)
    low, high = binned.interval(tail, margin)
    if math.isinf(low):
        low = 2 * binned.lows[0] - binned.highs[binned.find(1 - 5 * margin)]
    if math.isinf(high):
        high = 2 * binned.highs[-1] - binned.lows[binned.find(5 * margin)]
    return low, high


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
