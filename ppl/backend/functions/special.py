"""The normal distribution function, its inverse, and the logarithm of the gamma function."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ppl.backend.functions.coefficients import (
    GAMMALN,
    MILLS,
    NDTRI,
    NDTRI_TAIL,
    STIRLING,
)
from ppl.backend.functions.parts import (
    ROUNDER,
    exp_parts,
    horner,
    is_ordinary,
    leading,
    libm,
    polynomial,
    rarely,
    two_to,
)
from ppl.graph.node import Value, fma


def ndtr(x: Value) -> Value:
    """The density's exponential, with its argument kept exact, times a slowly varying ratio."""
    a = np.minimum(abs(x), 39.0)
    high = leading(a)
    biased, p = exp_parts(-0.5 * high * high, 0.5 * (high - a) * (high + a))
    inverse = 1 / (a + 5)
    ratio = polynomial(MILLS, (a - 5) * inverse) * inverse
    tail = fma(ratio, p, ratio) * two_to(biased + 200) * 2.0**-200  # It may be subnormal.
    return np.where(x < 0, tail, np.where(x == 0, 0.5, 1 - tail))


def ndtri(p: Value) -> Value:
    """A ratio of polynomials can follow a logarithm a long way, so only the tails take one."""
    product = p * (1 - p)
    root = np.sqrt(product)
    central = (p - 0.5) * fma(0.5 - root, _ratio(NDTRI, root), 2.5066282746310007)
    radius = np.sqrt(-2 * libm("log", np.minimum(p, 1 - p)))
    size = radius - _ratio(NDTRI_TAIL, radius - 3.9)
    tail = np.copysign(np.where(product == 0, math.inf, size), p - 0.5)
    return rarely(product < 0.02**2, tail, central)


def _ratio(polynomials: Sequence[Sequence[float]], x: Value) -> Value:
    return horner(polynomials[0], x) / horner(polynomials[1], x)


def gammaln(x: Value) -> Value:
    """Stirling's series from 7.5 up. Below, the recurrence leads to a polynomial around 2."""
    large = x >= 7.5
    t = x - (x + ROUNDER - ROUNDER)
    steps = np.where(x <= 0.5, fma(x, x, x), np.where(x < 1.5, x, 1.0))
    for j in range(1, 6):
        steps = steps * np.where(x - t >= j + 2, x - j, 1.0)
    log = np.log(np.where(large, x, steps))
    series = fma(polynomial(STIRLING, (1 / x) ** 2), 1 / x, 0.5 * math.log(2 * math.pi) - 0.5)
    small = fma(t, polynomial(GAMMALN, t), np.where(x < 1.5, -log, log))
    ordinary = np.where(large, fma(x - 0.5, log - 1, series), small)
    return rarely(~is_ordinary(x), libm("lgamma", x), ordinary)
