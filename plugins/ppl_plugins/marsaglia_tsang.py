"""Gamma draws with no table, so for any shape in any sample (Marsaglia and Tsang 2000).

Beta, PERT, chi-squared, t, F and the inverse gamma follow from one or two of them.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.plugin import Context, Decline, Law, Offer, Value, exponential

GAMMA_COST = 250


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name not in DRAWS:
        return Decline("draws only the gamma family and its relatives")
    if law.bounds is not None:
        return Decline("cannot truncate")
    draw, gammas = DRAWS[law.family.name]
    return Offer(lambda context: draw(context, *law.parameters.values()), gammas * GAMMA_COST)


def gamma(context: Context, shape: Value, rate: Value) -> Value:
    factor, exponent = _split_gamma(context, shape)
    return factor * np.exp(exponent) / rate


def inverse_gamma(context: Context, shape: Value, scale: Value) -> Value:
    factor, exponent = _split_gamma(context, shape)
    return scale / factor * np.exp(-exponent)


def chi_squared(context: Context, df: Value) -> Value:
    return gamma(context, df / 2, 0.5)


def student_t(context: Context, df: Value, loc: Value, scale: Value) -> Value:
    half = np.minimum(df, 1e30) / 2  # a normal, to double precision, from there on
    factor, exponent = _split_gamma(context, half)
    t = context.uniform().z * np.sqrt(half / factor) * np.exp(-exponent / 2)
    return loc + np.where(scale == 0, 0.0, scale * t)


def fisher_f(context: Context, df1: Value, df2: Value) -> Value:
    return _gamma_ratio(context, df1 / 2, df2 / 2) * (df2 / df1)


def beta(context: Context, a: Value, b: Value, low: Value, high: Value) -> Value:
    odds = _gamma_ratio(context, a, b)
    # Measured from the nearer end, which keeps the digits there and cannot overshoot it.
    inset = (high - low) * (np.minimum(odds, 1) / (1 + odds))
    return np.where(odds < 1, low + inset, high - inset)


def pert(context: Context, low: Value, mode: Value, high: Value) -> Value:
    peak = np.where(high == low, 0.5, np.divide(mode - low, high - low))
    return beta(context, 1 + 4 * peak, 5 - 4 * peak, low, high)


DRAWS: dict[str, tuple[Callable[..., Value], int]] = {
    "Gamma": (gamma, 1),
    "InverseGamma": (inverse_gamma, 1),
    "ChiSquared": (chi_squared, 1),
    "StudentT": (student_t, 1),
    "F": (fisher_f, 2),
    "Beta": (beta, 2),
    "PERT": (pert, 2),
}


def _gamma_ratio(context: Context, above: Value, below: Value) -> Value:
    (x, s), (y, t) = _split_gamma(context, above), _split_gamma(context, below)
    return x / y * np.exp(s - t)


def _split_gamma(context: Context, shape: Value) -> tuple[Value, Value]:
    """A standard gamma draw as factor * exp(exponent): with a tiny shape it would underflow.

    The paper's step from shape + 1 down to the shape is taken for every shape, not only below 1.
    A vector computes both sides of a branch anyway, and more of its attempts are accepted.
    """
    d = shape + 2 / 3
    c = 1 / np.sqrt(9 * d)

    def attempt(context: Context) -> tuple[Value, Value]:
        t = c * context.uniform().z
        log_ratio = 3 * d * (np.log1p(t) - t * (1 - t * (0.5 - t * (1 / 3))))
        refused = (t <= -1) | (exponential(context.uniform()) < -log_ratio)
        return ~refused, d * (1 + t) ** 3

    # So few are refused that regrouping them would not pay, which a low limit says.
    return context.retry(attempt, limit=100), -exponential(context.uniform()) / shape
