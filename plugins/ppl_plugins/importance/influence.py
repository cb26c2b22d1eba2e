"""How much each sample counts towards a statistic."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ppl.plugin import Statistic


def influence(
    statistic: Statistic, values: Mapping[int, np.ndarray], weight: np.ndarray
) -> np.ndarray:
    """The size of each sample's term, in the statistic's units; a quantile's are probability.

    `values` are by node id, and `weight` sums to about 1. An undefined sample counts for nothing.
    """
    columns = np.array([values[value.id] for value in statistic.values])
    counted = np.isfinite(columns).all(axis=0)
    if statistic.condition is not None:
        counted &= values[statistic.condition.id] > 0
    mass = weight @ counted
    if mass == 0:
        return np.zeros_like(weight)
    with np.errstate(all="ignore"):
        terms = _terms(statistic, np.where(counted, columns, 0.0), weight * counted / mass)
        terms = np.abs(terms) * counted / (1 if statistic.condition is None else mass)
    return np.nan_to_num(terms, posinf=1e300)


def _terms(statistic: Statistic, columns: np.ndarray, share: np.ndarray) -> np.ndarray:
    centred = columns - (columns * share).sum(axis=1, keepdims=True)
    if statistic.kind in ("E", "P"):
        return np.asarray(columns[0] if statistic.condition is None else centred[0])
    if statistic.kind in ("Quantile", "CVaR"):
        sign, tail = tail_of(statistic)
        excess = sign * columns[0] - upper_quantile(sign * columns[0], share, tail)
        return np.asarray(excess >= 0 if statistic.kind == "Quantile" else excess.clip(0) / tail)
    sd = np.sqrt((centred**2 * share).sum(axis=1))
    scale = {"SD": 2 * sd[0], "Corr": sd.prod()}.get(statistic.kind, 1.0)
    return np.asarray(centred[0] * centred[-1] / scale)


def tail_of(statistic: Statistic) -> tuple[float, float]:
    """The side that a quantile or CVaR looks at (1 is the upper), and the probability there."""
    lower = statistic.lower_tail if statistic.kind == "CVaR" else statistic.level < 0.5
    return (-1.0, statistic.level) if lower else (1.0, 1 - statistic.level)


def upper_quantile(values: np.ndarray, share: np.ndarray, tail: float) -> float:
    falling = np.argsort(-values)
    place = np.searchsorted(np.cumsum(share[falling]), tail)
    return float(values[falling[min(int(place), len(values) - 1)]])
