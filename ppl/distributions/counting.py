"""What the samplers of counts share: a mass function for hot loops, a search and a table."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ppl.distributions.numerics.gamma import STIRLING, polynomial
from ppl.graph.lookups import Stairs
from ppl.graph.loops import Loop
from ppl.graph.node import Table, Value, as_node
from ppl.graph.point import Point

_SERIES_FROM = 16
_STIRLING_ERRORS = Table(
    np.array([math.lgamma(n) - (n - 0.5) * math.log(n) + n for n in range(1, _SERIES_FROM)])
)


def log_poisson(*counts: tuple[Value, Value], over: Value = 1.0) -> Value:
    """The log of the product of mean^k e^-mean / k! for each (k, mean), divided by `over`.

    Binomial and hypergeometric masses are proportional to such products (Loader 2000). This is a
    law's `logpdf` cut down for a retry loop: for whole k only, at one logarithm each and one more,
    and with an absolute error that grows as the square root of the mean.
    """
    total, squares = 0.0, over * over
    for k, mean in counts:
        n = k + 1
        series = (1 / n) * polynomial((1 / n) ** 2, *STIRLING[:5]) + math.log(math.tau) / 2
        stirling = np.where(n < _SERIES_FROM, _STIRLING_ERRORS[k], series)
        total += (n - mean) - k * np.log1p((n - mean) * (1 / mean)) - stirling
        squares *= n
    return total - 0.5 * np.log(squares)


def count_up(point: Point, first: Value, ratio: Callable[[Value], Value], where: Value) -> Value:
    """The quantile of a count with a small mean, found by adding up its masses from zero.

    `first` is the mass of 0, and `ratio(k)` that of k + 1 over that of k. Samples for which
    `where` is false cost nothing, and give 0.
    """
    loop = Loop(np.where(where & (point.u > first), 200.0, 0.0))
    count, mass, left = loop.carry(0.0), loop.carry(first), loop.carry(point.u - first)
    next_mass = mass * ratio(loop.counter)
    loop.advance(count, count + 1)
    loop.advance(mass, next_mass)
    loop.advance(left, left - next_mass)
    # Rounding can leave the masses just short of the largest uniforms.
    loop.stop_when(as_node((left <= next_mass) | (next_mass * ratio(loop.counter + 1) < 2.0**-56)))
    return loop.final(count)


def count_table(first: np.ndarray, ratio: Callable[[np.ndarray], np.ndarray]) -> Stairs:
    """`count_up` for a column of laws with the means 0, 1, 2, ..., as a table with a row each.

    None may have a longer tail than the Poisson.
    """
    counts = np.arange(2.0 * len(first) + 32)
    totals = np.cumsum(np.cumprod(np.hstack([first, ratio(counts[:-1])]), axis=1), axis=1)
    return Stairs(counts, totals[:, :-1] / totals[:, -1:])
