"""Exponentials, logarithms, and circular and hyperbolic functions."""

from __future__ import annotations

import math

import numpy as np

from ppl.backend.functions.coefficients import ARCTAN, SINE
from ppl.backend.functions.parts import (
    BIASED_ROUNDER,
    EXP_RANGE,
    LN2_HIGH,
    LN2_LOW,
    LOG2_E,
    ROUNDER,
    TINY,
    exp_parts,
    horner,
    is_ordinary,
    libm,
    log_near_one,
    polynomial,
    rarely,
    split_exponent,
    two_to,
)
from ppl.graph.node import Value, fma, view
from ppl.graph.ops import F64, U64

# Cody and Waite's reduction: all parts but the last are short enough to multiply exactly.
_PI_PARTS = (3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21)
_REDUCIBLE = 1e6
# (tan(r) - r) / r^3 in r^2, from nine levels of Lambert's continued fraction.
_LAMBERT = (
    (11486475.0, -810810.0, 12870.0, -44.0),
    (34459425.0, -16216200.0, 945945.0, -13860.0, 45.0),
)
_LOG10_2_HIGH, _LOG10_2_LOW = 0.30102999566361177, 3.694239077158931e-13


def exp(x: Value) -> Value:
    biased, p = exp_parts(x)
    scale = two_to(biased)
    beyond = rarely(abs(x) < 746, libm("exp", x), np.maximum(x * math.inf, 0.0))
    return rarely(abs(x) > EXP_RANGE, beyond, fma(scale, p, scale))


def expm1(x: Value) -> Value:
    biased, p = exp_parts(np.maximum(x, -50.0))
    scale = two_to(biased)
    return rarely(x > EXP_RANGE, libm("expm1", x), np.copysign(fma(scale, p, scale - 1), x))


def _logarithm(name: str, x: Value, ordinary: Value) -> Value:
    """Untaken branches of a model often hold zeros and negatives, so those do not go to libm."""
    edge = np.where(x == 0, -math.inf, np.where(x < 0, math.nan, x))
    return rarely(~is_ordinary(x), rarely((x > 0) & (x < TINY), libm(name, x), edge), ordinary)


def _log_of_parts(k: Value, f: Value) -> Value:
    return fma(k, LN2_HIGH, fma(k, LN2_LOW, log_near_one(f)))


def log(x: Value) -> Value:
    return _logarithm("log", x, _log_of_parts(*split_exponent(x)))


def log2(x: Value) -> Value:
    k, f = split_exponent(x)
    return _logarithm("log2", x, fma(log_near_one(f), LOG2_E, k))


def log10(x: Value) -> Value:
    k, f = split_exponent(x)
    small = fma(log_near_one(f), 0.4342944819032518, k * _LOG10_2_LOW)
    return _logarithm("log10", x, fma(k, _LOG10_2_HIGH, small))


def log1p(x: Value) -> Value:
    k, _ = split_exponent(1 + x)
    scale = two_to(BIASED_ROUNDER - k)
    ordinary = np.copysign(_log_of_parts(k, fma(x, scale, scale - 1)), x)
    edge = rarely(x > 0, libm("log1p", x), np.where(x == -1, -math.inf, math.nan))
    return rarely((x <= -1) | (x > 1e300), edge, ordinary)


def _reduced(x: Value, turns: Value) -> Value:
    for part in _PI_PARTS:
        x = fma(turns, -part, x)
    return x


def _sine(x: Value, turns: Value, sign_bit: Value) -> Value:
    """sin(x - turns π), with its sign flipped by `sign_bit`."""
    x = _reduced(x, turns)
    sine = np.clip(fma(x * (x * x), polynomial(SINE, x * x), x), -1.0, 1.0)
    return view(view(sine, U64) ^ sign_bit, F64)


def sin(x: Value) -> Value:
    rounded = fma(abs(x), 1 / math.pi, ROUNDER)
    sign_bit = view(rounded, U64) << 63 ^ view(x, U64) & 1 << 63
    return rarely(abs(x) > _REDUCIBLE, libm("sin", x), _sine(abs(x), rounded - ROUNDER, sign_bit))


def cos(x: Value) -> Value:
    rounded = fma(abs(x), 1 / math.pi, 0.5) + ROUNDER
    near = _sine(abs(x), rounded - ROUNDER - 0.5, view(rounded, U64) << 63)
    return rarely(abs(x) > _REDUCIBLE, libm("cos", x), near)


def tan(x: Value) -> Value:
    """A quarter turn on, it is minus its reciprocal."""
    rounded = fma(abs(x), 2 / math.pi, ROUNDER)
    r, odd = _reduced(abs(x), (rounded - ROUNDER) / 2), view(rounded, U64) << 63
    top, bottom = (horner(terms, r * r) for terms in _LAMBERT)
    ratio = fma(r * (r * r), top / bottom, r)
    ratio = np.where(odd == 0, ratio, 1 / ratio)
    near = view(view(ratio, U64) ^ odd ^ view(x, U64) & 1 << 63, F64)
    return rarely(abs(x) > _REDUCIBLE, libm("tan", x), near)


def arctan2(y: Value, x: Value) -> Value:
    steep = abs(y) > abs(x)
    t = np.where(steep, abs(x), abs(y)) / np.where(steep, abs(y), abs(x))
    angle = fma(t * (t * t), polynomial(ARCTAN, t * t), t)
    angle = np.where(steep, math.pi / 2 - angle, angle)
    angle = np.copysign(np.where(x < 0, math.pi - angle, angle), y)
    return rarely((abs(x) == abs(y)) & (t != 1), libm("atan2", y, x), angle)


def arctan(x: Value) -> Value:
    return np.arctan2(x, 1.0)


def arcsin(x: Value) -> Value:
    return np.arctan2(x, np.sqrt((1 - x) * (1 + x)))


def arccos(x: Value) -> Value:
    return np.arctan2(np.sqrt((1 - x) * (1 + x)), x)


def sinh(x: Value) -> Value:
    e = np.expm1(abs(x))
    return rarely(abs(x) > EXP_RANGE, libm("sinh", x), np.copysign(0.5 * (e + e / (e + 1)), x))


def cosh(x: Value) -> Value:
    e = np.exp(abs(x))
    return rarely(abs(x) > EXP_RANGE, libm("cosh", x), 0.5 * (e + 1 / e))


def tanh(x: Value) -> Value:
    e = np.expm1(2 * np.minimum(abs(x), 20.0))
    return np.copysign(e / (e + 2), x)
