"""Binomial draws for any n and p in any sample: BTRS (Hörmann 1993)."""

from __future__ import annotations

import functools

import numpy as np

from ppl.plugin import (
    Context,
    Decline,
    Law,
    Offer,
    Stairs,
    Value,
    count_table,
    count_up,
    log_poisson,
    number,
)

SMALLEST_MEAN, _TABLED_MEANS = 24, 64
"""The paper's hat holds from a mean of 10, but a search, or with a fixed n a table, is quicker."""


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name != "Binomial":
        return Decline("draws only Binomial")
    if law.bounds is not None:
        return Decline("cannot truncate")
    return Offer(lambda context: draw(context, **law.parameters), 600)


def draw(context: Context, n: Value, p: Value) -> Value:
    rare, fixed = np.minimum(p, 1 - p), (number(n) or 0) > 0
    limit = _TABLED_MEANS if fixed else SMALLEST_MEAN
    small, large = n * rare < limit, n * rare >= limit
    quick = (_split if fixed else _search)(context, n, rare, small)
    count = np.where(small, quick, _btrs(context, n, rare, large))
    return np.where(p > 0.5, n - count, count)


def _search(context: Context, n: Value, p: Value, where: Value) -> Value:
    none, odds = np.exp(n * np.log1p(-p)), p / (1 - p)
    return count_up(context.uniform(), none, lambda k: (n - k) * odds * (1 / (k + 1)), where)


def _split(context: Context, n: float, p: Value, where: Value) -> Value:
    """Every trial gets a chance that makes a whole mean, and those that fail get the rest of p."""
    whole = np.floor(n * p)
    first = _by_whole_mean(float(n))(context.uniform().bits, whole)
    return first + _search(context, n - first, (n * p - whole) / (n - whole), where)


@functools.lru_cache(maxsize=32)
def _by_whole_mean(n: float) -> Stairs:
    means = np.arange(min(n // 2 + 1, _TABLED_MEANS))[:, None]
    none, odds = np.exp(n * np.log1p(-means / n)), means / (n - means)
    return count_table(none, lambda k: (n - k) * odds / (k + 1))


def _btrs(context: Context, n: Value, p: Value, where: Value) -> Value:
    mean = n * p
    sd = np.sqrt(mean * (1 - p))
    b = 1.15 + 2.53 * sd
    a = -0.0873 + 0.0248 * b + 0.01 * p
    area = (2.83 + 5.1 / b) * sd
    whole = np.floor(mean)

    def log_mass(k: Value, over: Value = 1.0) -> Value:
        return log_poisson((k, mean), (n - k, n - mean), over=over)

    peak = np.where(where, log_mass(np.floor((n + 1) * p)), 0.0)

    def attempt(context: Context) -> tuple[Value, Value]:
        u = context.uniform().u - 0.5
        stretch = 1 / (0.5 - abs(u))
        k = whole + np.floor((2 * a * stretch + b) * u + (mean - whole + 0.5))
        height = context.uniform().u * area / (a * stretch * stretch + b)
        return (k >= 0) & (k <= n) & (log_mass(k, height) >= peak), k

    return context.retry(attempt, where=where)
