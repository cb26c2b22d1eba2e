"""Hypergeometric draws with no table, by a ratio of uniforms (Stadlober 1990)."""

from __future__ import annotations

import numpy as np

from ppl.plugin import Context, Decline, Law, Offer, Value, count_up, log_poisson

SMALLEST_MEAN = 10
"""Below this, a search from zero is quicker."""


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name != "Hypergeometric":
        return Decline("draws only Hypergeometric")
    if law.bounds is not None:
        return Decline("cannot truncate")
    return Offer(lambda context: draw(context, **law.parameters), 1500)


def draw(context: Context, total: Value, successes: Value, draws: Value) -> Value:
    """One cell of a 2 x 2 table with fixed margins, from the cell with the smallest mean."""
    row, column = np.minimum(successes, total - successes), np.minimum(draws, total - draws)
    count = _smallest_cell(context, np.maximum(total, 1), row, column)
    count = np.where(row < successes, column - count, count)
    return np.where(column < draws, successes - count, count)


def _smallest_cell(context: Context, total: Value, row: Value, column: Value) -> Value:
    mean, rest = row * column / total, total - row - column
    small, large = mean < SMALLEST_MEAN, mean >= SMALLEST_MEAN

    def log_mass(k: Value, over: Value = 1.0) -> Value:
        others = (row - k, row - mean), (column - k, column - mean), (rest + k, rest + mean)
        return log_poisson((k, mean), *others, over=over)

    variance = mean * (total - row) / total * (total - column) / np.maximum(total - 1, 1)
    width = np.sqrt(8 / np.e * (variance + 0.5)) + 3 - np.sqrt(12 / np.e)
    peak = np.where(large, log_mass(np.floor((row + 1) * (column + 1) / (total + 2))), 0.0)

    def attempt(context: Context) -> tuple[Value, Value]:
        u = context.uniform().u
        k = np.floor(mean + 0.5 + width * (context.uniform().u - 0.5) / u)
        return (k >= 0) & (k <= np.minimum(row, column)) & (log_mass(k, u * u) >= peak), k

    def ratio(k: Value) -> Value:
        return (row - k) * (column - k) / ((k + 1) * (rest + k + 1))

    # (total - row)! (total - column)! / (total! rest!), with means whose powers cancel.
    above = log_poisson((total, total), (rest, rest + mean))
    below = log_poisson((total - row, total - row), (total - column, total - column))
    powers = row * np.log1p(-column / total) + column * np.log1p(-row / total)
    none = np.where(small, np.exp(above - below + powers + mean), 1.0)
    searched = count_up(context.uniform(), none, ratio, small & (mean > 0))
    return np.where(small, searched, context.retry(attempt, where=large))
