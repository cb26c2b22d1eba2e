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

    def log_mass(k: Value) -> Value:
        in_row = log_poisson(k, mean) + log_poisson(row - k, row - mean)
        return in_row + log_poisson(column - k, column - mean) + log_poisson(rest + k, rest + mean)

    variance = mean * (total - row) / total * (total - column) / np.maximum(total - 1, 1)
    width = np.sqrt(8 / np.e * (variance + 0.5)) + 3 - np.sqrt(12 / np.e)
    peak = log_mass(np.floor((row + 1) * (column + 1) / (total + 2)))

    def attempt(context: Context) -> tuple[Value, Value]:
        u = context.uniform().u
        k = np.floor(mean + 0.5 + width * (context.uniform().u - 0.5) / u)
        return (k >= 0) & (k <= np.minimum(row, column)) & (2 * np.log(u) <= log_mass(k) - peak), k

    def ratio(k: Value) -> Value:
        return (row - k) * (column - k) / ((k + 1) * (rest + k + 1))

    margins = log_poisson(row, row) + log_poisson(total - row, total - row)
    whole = log_poisson(column, column) + log_poisson(total - column, total - column)
    none = np.exp(log_mass(0.0) + log_poisson(total, total) - margins - whole)
    small = mean < SMALLEST_MEAN
    searched = count_up(context.uniform(), none, ratio, small & (mean > 0))
    return np.where(small, searched, context.retry(attempt, where=mean >= SMALLEST_MEAN))
