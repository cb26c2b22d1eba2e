"""Goodness of fit, for laws with or without atoms."""

from __future__ import annotations

import itertools

import numpy as np

from ppl.distributions import Law
from ppl.graph.point import Point

FALSE_ALARM = 1e-6
"""The greatest chance that a correct sampler fails the test of fit on one law."""

_TAILS = np.append(np.logspace(-5, -2, 7), np.linspace(0.02, 0.5, 25))


def both_tails(tails: np.ndarray) -> Point:
    """The points, in rising order, that have these rising probabilities below or above them."""
    return Point(np.append(tails, 1 - tails[::-1]), np.append(1 - tails, tails[::-1]))


def blur(law: Law, x: np.ndarray) -> np.ndarray:
    """How far rounding, underflow included, may move a value of the law."""
    return np.zeros_like(x) if law.discrete else np.maximum(4 * np.spacing(abs(x)), 1e-290)


def misfit(law: Law, draws: np.ndarray) -> str | None:
    """The worst disagreement between independent draws and their law, if chance cannot explain it.

    The probability integral transform is uniform if the draws are right, so its counts in bins are
    binomial. The bins' edges are carried back to values, where atoms need no randomising. Each
    count gets an exact test, at Bonferroni's share of `FALSE_ALARM`.
    """
    from scipy.special import bdtr, bdtrc

    x = np.unique(np.clip(law.quantile(both_tails(_TAILS)), -1e290, 1e290))
    least, most = law.cdf(x - blur(law, x)), law.cdf(x + blur(law, x))
    below = np.searchsorted(np.sort(draws), x, side="right")
    middle = np.argmin(abs(least - 0.5))
    pairs = draws[: len(draws) // 2 * 2].reshape(-1, 2).max(axis=1) <= x[middle]

    claims = [f"draws up to {edge:.6g}" for edge in x]
    claims += [f"draws from {a:.6g} to {b:.6g}" for a, b in itertools.pairwise(x)]
    claims += [f"pairs of neighbouring draws up to {x[middle]:.6g}"]
    seen = np.r_[below, np.diff(below), pairs.sum()]
    n = np.r_[np.full(len(seen) - 1, len(draws)), len(pairs)]
    low = np.clip(np.r_[least, least[1:] - most[:-1], least[middle] ** 2] - 1e-12, 0, 1)
    high = np.clip(np.r_[most, most[1:] - least[:-1], most[middle] ** 2] + 1e-12, 0, 1)
    chance = np.minimum(bdtr(seen, n, low), np.where(seen > 0, bdtrc(seen - 1, n, high), 1))
    worst = np.argmin(chance)
    if chance[worst] >= FALSE_ALARM / (2 * len(chance)):
        return None
    expected = n[worst] * (low[worst] + high[worst]) / 2
    return f"{seen[worst]} of {n[worst]} {claims[worst]}, where {expected:.1f} are expected"
