"""Binomial draws with no table, so for any n and p in any sample: BTRS (Hörmann 1993)."""

from __future__ import annotations

import numpy as np

from ppl.plugin import Context, Decline, Law, Offer, Value, count_up, log_poisson

SMALLEST_MEAN = 10
"""The paper's hat covers the masses from here on. Below, a search is quicker anyway."""


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name != "Binomial":
        return Decline("draws only Binomial")
    if law.bounds is not None:
        return Decline("cannot truncate")
    return Offer(lambda context: draw(context, **law.parameters), 600)


def draw(context: Context, n: Value, p: Value) -> Value:
    rare = np.minimum(p, 1 - p)
    small, large = n * rare < SMALLEST_MEAN, n * rare >= SMALLEST_MEAN
    odds = rare / (1 - rare)
    none = np.exp(n * np.log1p(-rare))
    searched = count_up(context.uniform(), none, lambda k: (n - k) * odds * (1 / (k + 1)), small)
    count = np.where(small, searched, _btrs(context, n, rare, large))
    return np.where(p > 0.5, n - count, count)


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
