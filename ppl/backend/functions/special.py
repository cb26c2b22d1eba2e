"""The normal distribution function, its inverse, and the logarithm of the gamma function."""

from __future__ import annotations

import math

import numpy as np

from ppl.backend.functions.coefficients import (
    GAMMALN,
    MILLS,
    NDTRI,
    NDTRI_FAR,
    NDTRI_TAIL,
    STIRLING,
)
from ppl.backend.functions.parts import (
    ROUNDER,
    exp_parts,
    is_ordinary,
    leading,
    libm,
    log_near_one,
    polynomial,
    rarely,
    split_exponent,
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
    """A polynomial in w = -log(4p(1 - p)), as in Giles, "Approximating the erfinv function"."""
    product = p * (1 - p)
    k, f = split_exponent(product)
    central = polynomial(NDTRI, fma(k + 2, -math.log(2), -3.0) - log_near_one(f))
    root = np.sqrt(-np.log(4 * product))
    far = np.where(product == 0, math.inf, root * polynomial(NDTRI_FAR, 1 / np.sqrt(root) - 1 / 3))
    tail = rarely(root > 4.5, far, polynomial(NDTRI_TAIL, root - 3.5))
    return (p - 0.5) * rarely(product < math.exp(-6) / 4, tail, central)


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
