"""Poisson draws for any mean in any sample: PTRS (Hörmann 1993).

The negative binomial follows, as a Poisson whose mean is a gamma draw.
"""

from __future__ import annotations

import functools

import numpy as np

from ppl.plugin import (
    FAMILIES,
    Context,
    Decline,
    Law,
    Offer,
    Stairs,
    Value,
    count_table,
    count_up,
    log_poisson,
)

SMALLEST_MEAN = 64
"""The paper fitted its hat from 10 on, but up to here one table for all means is quicker."""


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name not in ("Poisson", "NegativeBinomial"):
        return Decline("draws only Poisson and NegativeBinomial")
    if law.bounds is not None:
        return Decline("cannot truncate")
    if law.family.name == "Poisson":
        return Offer(lambda context: poisson(context, **law.parameters), 400)
    return Offer(lambda context: negative_binomial(context, **law.parameters), 650)


def poisson(context: Context, mean: Value) -> Value:
    b = 0.931 + 2.53 * np.sqrt(mean)
    a = -0.059 + 0.02483 * b
    area = 1.01 * (1.1239 + 1.1328 / (b - 3.4))  # unraised, the hat clips a few corners
    whole = np.floor(mean)

    def attempt(context: Context) -> tuple[Value, Value]:
        u = context.uniform().u - 0.5
        stretch = 1 / (0.5 - abs(u))
        k = whole + np.floor((2 * a * stretch + b) * u + (mean - whole + 0.43))
        height = context.uniform().u * area / (a * stretch * stretch + b)
        return (k >= 0) & (log_poisson((k, mean), over=height) >= 0), k

    small, large = mean < SMALLEST_MEAN, (mean >= SMALLEST_MEAN) & (mean < 1e30)
    # What is neither is undefined, or so large that its spread is lost in rounding.
    otherwise = np.where(large, context.retry(attempt, where=large), mean)
    return np.where(small, _split(context, whole, mean - whole, small), otherwise)


def _split(context: Context, whole: Value, rest: Value, where: Value) -> Value:
    """Poisson counts add up: one for the mean's whole part is read, and the other is nearly 0."""
    searched = count_up(context.uniform(), np.exp(-rest), lambda k: rest * (1 / (k + 1)), where)
    return _by_whole_mean()(context.uniform().bits, whole) + searched


@functools.cache
def _by_whole_mean() -> Stairs:
    means = np.arange(SMALLEST_MEAN)[:, None]
    return count_table(np.exp(-means), lambda k: means / (k + 1))


def negative_binomial(context: Context, r: Value, p: Value) -> Value:
    return poisson(context, context.draw(FAMILIES["Gamma"](r, 1.0)) * ((1 - p) / p))
