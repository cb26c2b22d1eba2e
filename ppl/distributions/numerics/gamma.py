"""Logs of gamma and beta functions and of Poisson terms, without cancellation at large arguments.

They are formulas, so they are vectorised in kernels and need no import of SciPy.
"""

from __future__ import annotations

import math

import numpy as np

from ppl.distributions.numerics.control import patch
from ppl.graph.node import Value, special

ASYMPTOTIC_FROM = 1e5
"""SciPy's incomplete gamma function loses its tails for shapes much above this."""

_SHIFT = 12
STIRLING = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360)


def polynomial(x: Value, *coefficients: float) -> Value:
    value: Value = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = value * x + coefficient
    return value


def factorial_excess(n: Value) -> Value:
    """log(n!) - (n log n - n), for any real n >= 0."""
    small = n < _SHIFT
    m = np.where(small, n + _SHIFT, n)
    excess = 0.5 * np.log(2 * np.pi * m) + polynomial(1 / (m * m), *STIRLING) / m
    product = n + 1
    for i in range(2, _SHIFT + 1):
        product = product * (n + i)
    lifted = m * np.log(m) - _SHIFT - np.log(product) - np.where(n == 0, 0.0, n * np.log(n))
    return excess + np.where(small, lifted, 0.0)


def log_gamma(x: Value) -> Value:
    if isinstance(x, float) and 0 < x < 1e300:
        return np.float64(math.lgamma(x))
    return factorial_excess(x) + (x - 1) * np.log(x) - x


def log_beta(a: Value, b: Value) -> Value:
    excess = factorial_excess(a) + factorial_excess(b) - factorial_excess(a + b)
    return excess + np.log(1 / a + 1 / b) - a * np.log1p(b / a) - b * np.log1p(a / b)


def deviance(k: Value, mean: Value) -> Value:
    """k log(k / mean) + mean - k (Loader 2000)."""
    t = (k - mean) / (k + mean)
    series = t * (k - mean) + 2 * k * t**3 * polynomial(t * t, *(1 / (2 * j + 3) for j in range(8)))
    ratio = k / mean
    log = np.where((ratio > 1e-300) & (ratio < 1e300), np.log(ratio), np.log(k) - np.log(mean))
    return np.where(k == 0, mean, np.where(abs(t) < 0.1, series, k * log + (mean - k)))


def log_poisson_term(k: Value, mean: Value) -> Value:
    """log(mean^k e^-mean / k!), for any real k >= 0."""
    return -deviance(k, mean) - factorial_excess(k)


def log_binomial_term(k: Value, rest: Value, p: Value, q: Value) -> Value:
    """log((k + rest)! / (k! rest!) p^k q^rest), where p + q = 1."""
    n = k + rest
    return log_poisson_term(k, n * p) + log_poisson_term(rest, n * q) + factorial_excess(n)


def gamma_tail(shape: Value, x: Value, upper: bool) -> Value:
    """The regularised incomplete gamma function; for a large shape, Temme's expansion (1979)."""
    z = np.copysign(np.sqrt(2 * deviance(shape, x)), x - shape)
    eta = np.clip(z / np.sqrt(shape), -1, 1)
    series = polynomial(eta, -1 / 3, 1 / 12, -2 / 135, 1 / 864, 1 / 2835, -139 / 777600)
    series = series + polynomial(eta, -1 / 540, -1 / 288, 1 / 378) / shape
    rest = series * np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi * shape)
    large = special.ndtr(-z) + rest if upper else special.ndtr(z) - rest
    exact = special.gammaincc if upper else special.gammainc
    return patch(large, shape < ASYMPTOTIC_FROM, exact, shape, x)


def beta_tail(a: Value, b: Value, x: Value, upper: bool) -> Value:
    """The regularised incomplete beta function; for two large shapes, where SciPy's is slow, the
    saddlepoint approximation r* (Barndorff-Nielsen 1986).
    """
    n = a + b
    root = np.copysign(np.sqrt(2 * (deviance(a, n * x) + deviance(b, n * (1 - x)))), n * x - a)
    score = (n * x - a) * np.sqrt(1 / a + 1 / b)
    shift = np.where(
        abs(root) < 1e-2, (b - a) / np.sqrt(9 * a * b * n), np.log(score / root) / root
    )
    z = root + np.where(abs(root) < 50, shift, 0.0)
    exact = special.betaincc if upper else special.betainc
    return patch(special.ndtr(-z if upper else z), np.minimum(a, b) < 1e7, exact, a, b, x)


def large_gamma_quantile(shape: Value, z: Value) -> Value:
    """The quantile at a normal score, by the inverse of that expansion (Temme 1992)."""
    eta = z / np.sqrt(shape)
    first = polynomial(eta, -1 / 3, 1 / 36, 1 / 1620, -7 / 6480, 5 / 18144)
    eta = eta + (first + polynomial(eta, -7 / 405, -7 / 2592) / shape) / shape
    rise = polynomial(eta, 1, 1 / 3, 1 / 36, -1 / 270, 1 / 4320, 1 / 17010, -139 / 5443200)
    return shape + shape * eta * rise
