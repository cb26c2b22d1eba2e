"""Weighted samples of a normal space: how much each counts towards a statistic."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ppl.plugin import Statistic

TOLERATED = 0.2
"""A bias of this part of the half-width lowers a 95% interval's coverage to 93%."""
FARTHEST = 37.5
"""Beyond this many standard deviations, a tail probability is too small for a double."""

_SCALES = np.array([1.0, 2.0, 4.0, 10.0])


class Influence(NamedTuple):
    """The size of each sample's term, in the statistic's units; a quantile's are probability.

    `needs` are the functions whose means an estimate rests on, each scaled to a mean of 1.
    """

    terms: np.ndarray
    needs: list[np.ndarray]


def influence(
    statistic: Statistic,
    values: Mapping[int, np.ndarray],
    weight: np.ndarray,
    baseline: float = 0.0,
) -> Influence:
    """`values` are by node id, and `weight` sums to about 1. An undefined sample counts as 0."""
    columns = np.array([values[value.id] for value in statistic.values]) - baseline
    counted = np.isfinite(columns).all(axis=0)
    mass, needs = 1.0, []
    if statistic.condition is not None:
        counted &= values[statistic.condition.id] > 0
        mass, needs = (weight * counted).sum(), [counted * 1.0]
    with np.errstate(all="ignore"):
        shapes = _shapes(statistic, np.where(counted, columns, 0.0), weight * counted / mass)
        shapes = [np.nan_to_num(np.abs(shape) * counted, posinf=1e300) for shape in shapes]
        means = [(need, (weight * need).sum()) for need in needs + shapes]
        terms = np.nan_to_num(shapes[0] / mass)
        return Influence(terms, [need / mean for need, mean in means if mean > 1e-305])


def _shapes(statistic: Statistic, columns: np.ndarray, share: np.ndarray) -> list[np.ndarray]:
    """The terms, then anything else that must be sampled well."""
    if statistic.kind in ("Quantile", "CVaR"):
        sign, tail = tail_of(statistic)
        excess = sign * columns[0] - upper_quantile(sign * columns[0], share, tail)
        sides = [1.0 * (excess >= 0), 1.0 * (excess > 0)]  # these differ at an atom
        return sides if statistic.kind == "Quantile" else [excess.clip(0) / tail, *sides]
    centred = columns - (columns * share).sum(axis=1, keepdims=True)
    if statistic.kind in ("E", "P"):
        return [columns[0] if statistic.condition is None else centred[0]]
    sd = np.sqrt((centred**2 * share).sum(axis=1))
    scale = {"SD": 2 * sd[0], "Corr": sd.prod()}.get(statistic.kind, 1.0)
    return [centred[0] * centred[-1] / scale]


def tail_of(statistic: Statistic) -> tuple[float, float]:
    """The side that a quantile or CVaR looks at (1 is the upper), and the probability there."""
    lower = statistic.lower_tail if statistic.kind == "CVaR" else statistic.level < 0.5
    return (-1.0, statistic.level) if lower else (1.0, 1 - statistic.level)


def upper_quantile(values: np.ndarray, share: np.ndarray, tail: float) -> float:
    falling = np.argsort(-values)
    place = np.searchsorted(np.cumsum(share[falling]), tail)
    return float(values[falling[min(int(place), len(values) - 1)]])


def unevenness(terms: np.ndarray, weight: np.ndarray, drawn: np.ndarray | float = 1.0) -> float:
    """The mean square of `terms * drawn` over its squared mean: 1 / p for a plain indicator."""
    mean = (weight * terms).sum()
    with np.errstate(all="ignore"):
        return float((weight * terms / mean * (terms * drawn / mean)).sum()) if mean > 0 else np.inf


def widened(rng: np.random.Generator, dimension: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points (dimension, count) from normals of several widths, and weights that sum to about 1.

    Widening many coordinates at once reaches nothing likely, so beyond a few dimensions each
    coordinate is widened only by chance.
    """
    chance = min(1.0, 3 / dimension)
    z = rng.standard_normal((dimension, count))
    z *= np.where(rng.random(z.shape) < chance, np.resize(_SCALES, count), 1.0)
    z = z.clip(-FARTHEST, FARTHEST)
    with np.errstate(over="ignore"):
        ratios = [
            (1 - chance + chance / s * np.exp((1 - s**-2) / 2 * z * z)).prod(axis=0)
            for s in _SCALES[1:]
        ]
        return z, len(_SCALES) / count / (1 + np.sum(ratios, axis=0))
