"""What the samplers of counts share: a mass function for hot loops, and a search from zero."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ppl.graph.loops import Loop
from ppl.graph.node import Table, Value, as_node
from ppl.graph.point import Point

_SERIES_FROM = 16
_STIRLING_ERRORS = Table(
    np.array([math.lgamma(n) - (n - 0.5) * math.log(n) + n for n in range(1, _SERIES_FROM)])
)


def log_poisson(k: Value, mean: Value) -> Value:
    """log(mean^k e^-mean / k!) for a whole k >= 0, without the cancellation of large terms.

    Binomial and hypergeometric masses are proportional to products of these (Loader 2000).
    """
    n = k + 1
    r = 1 / n
    rr = r * r
    series = r * (1 / 12 - rr * (1 / 360 - rr * (1 / 1260 - rr * (1 / 1680 - rr / 1188))))
    stirling = np.where(n < _SERIES_FROM, _STIRLING_ERRORS[k], series + math.log(math.tau) / 2)
    return (n - mean) - k * np.log1p((n - mean) * (1 / mean)) - 0.5 * np.log(n) - stirling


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
