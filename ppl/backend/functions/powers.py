"""Powers and remainders: the functions of two arguments."""

from __future__ import annotations

import math

import numpy as np

from ppl.backend.functions.coefficients import ATANH_LONG, EXP2
from ppl.backend.functions.parts import (
    BIASED_ROUNDER,
    EXP_RANGE,
    LN2_HIGH,
    LN2_LOW,
    LOG2_E,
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

MODEST = 3.0
"""The largest exponent for `modest_power`, whose error grows in proportion."""


def _with_edges(x: Value, y: Value, in_range: Value, ordinary: Value) -> Value:
    edge = rarely((x != 0) | ~(y > 0) | (1 / x < 0), libm("pow", x, y), 0.0)
    return rarely(~(is_ordinary(x) & in_range), edge, ordinary)


def modest_power(x: Value, y: Value) -> Value:
    """2^(y k + y log2(1 + f)). Only the first product needs more than double precision."""
    k, f = split_exponent(x)
    whole = leading(y) * k
    rest = fma(y * LOG2_E, log_near_one(f), (y - leading(y)) * k)
    biased = whole + rest + BIASED_ROUNDER
    r = whole - (biased - BIASED_ROUNDER) + rest
    scale = two_to(biased)
    return _with_edges(x, y, abs(whole) < 1000, fma(scale, r * polynomial(EXP2, r), scale))


def power(x: Value, y: Value) -> Value:
    """exp(y log x), with the logarithm and the product each carried as a sum of two numbers."""
    k, f = split_exponent(x)
    inverse = 1 / (2 + f)
    s_high = leading(f * inverse)
    s_low = fma(s_high, leading(f) - f, fma(-s_high, leading(f), f - 2 * s_high)) * inverse
    s = s_high + s_low
    cube = s * (s * s)
    rest = fma(cube, polynomial(ATANH_LONG, s * s), fma(k, LN2_LOW, 2 * s_low))
    high = leading(fma(k, LN2_HIGH, 2 * s_high) + rest)
    low = fma(k, LN2_HIGH, -high) + 2 * s_high + rest
    product = leading(y) * high
    biased, p = exp_parts(product, fma(y, low, (y - leading(y)) * high))
    scale = two_to(biased)
    # The cubic term has double precision only, and y magnifies its rounding.
    in_range = (abs(product) < EXP_RANGE) & (abs(y * cube) < 0.5)
    return _with_edges(x, y, in_range, fma(scale, p, scale))


def remainder(x: Value, y: Value) -> Value:
    """Exact, and with the sign of y, like NumPy's."""
    size = abs(y)
    quotient = np.trunc(abs(x) / size)
    left = abs(x) - quotient * leading(size) - quotient * (size - leading(size))
    left = np.copysign(np.where(left < 0, left + size, left), x)
    left = rarely(~((quotient < 2.0**26) & (size < math.inf)), libm("fmod", x, y), left)
    return np.copysign(np.where((left != 0) & ((left < 0) != (y < 0)), left + y, left), y)
