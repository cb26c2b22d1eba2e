"""Integrals and sums taken one sample at a time, in logarithms so that they cannot underflow."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ppl.distributions.numerics.control import iterate
from ppl.graph import logic
from ppl.graph.loops import PASS_LIMIT
from ppl.graph.node import Value

_REACH = 6.0  # e^(π sinh 6) is 1e275
_LEVELS = 10
_UNSETTLED = (
    "a probability of this distribution could not be integrated to 7 digits; with parameters "
    "that vary, its density must be smooth and have one peak"
)


def log_integral(logpdf: Callable[[Value], Value], start: Value, end: Value) -> Value:
    """The log of the mass between a finite `start` and `end`, which may lie on either side.

    Double-exponential quadrature (Takahasi and Mori 1974), with the step halved until it settles.
    """
    finite, width = np.isfinite(end), end - start

    def term(t: Value) -> Value:
        grown = np.exp(t)
        s = np.pi / 2 * (grown - 1 / grown)
        far = np.exp(s)
        share = np.minimum(far, 1) / (1 + far)
        inside = np.where(s < 0, start + width * share, end - width * share)
        x = np.where(finite, inside, start + np.copysign(far, width))
        slope = np.where(finite, share * (1 - share), far) * (grown + 1 / grown)
        value = logpdf(x) + np.log(slope)
        # At the very ends a formula may overflow; anywhere else, undefined is a fault.
        extreme = (abs(t) > 2.5) | (x == start) | (x == end)
        return np.where(extreme & ~(value < np.inf), -np.inf, value)

    def refine(level: Value, total: Value, _: Value, step: Value) -> tuple[Sequence[Value], Value]:
        stride = np.where(level == 0, step, 2 * step)

        def add(passes: Value, total: Value) -> tuple[Sequence[Value], Value]:
            t = step - _REACH + passes * stride
            return [np.logaddexp(total, term(t))], t + stride >= _REACH

        (finer,) = iterate(add, [total], 1 << _LEVELS + 6)
        change = np.where(finer == -np.inf, 0.0, abs(finer - total - np.log(2)))
        rounding = 1e-14 * abs(finer) + (1e-14 * abs(start) + 1e-280) / abs(width)
        settled = ~(change > 1e-7 + rounding)
        return (finer, np.where(settled, 1.0, 0.0), step / 2), settled

    total, settled, step = iterate(refine, (-np.inf + 0 * start, 0.0, 0.25), _LEVELS)
    total = total + np.log(np.pi * step) + np.log(np.where(finite, abs(width), 1.0))
    return logic.check(total, settled > 0, _UNSETTLED, start)


def log_sum(logpmf: Callable[[Value], Value], start: Value, end: Value) -> Value:
    """The log of the mass on whole numbers from `start` to `end`, or until the terms fade."""
    direction = np.where(end < start, -1.0, 1.0)

    def add(passes: Value, total: Value) -> tuple[Sequence[Value], Value]:
        k = start + direction * passes
        term = logpmf(k)
        faded = (term < total - 40) & (term > -np.inf)
        return [np.logaddexp(total, term)], faded | (k == end) | np.isnan(term)

    return iterate(add, [-np.inf + 0 * start], PASS_LIMIT + 1)[0]


def peak(logpdf: Callable[[Value], Value], low: Value, high: Value) -> Value:
    """Where a density with one peak is highest, by golden section on a log-like scale."""
    ratio = (np.sqrt(5) - 1) / 2

    def position(t: Value) -> Value:
        return np.clip(np.sinh(t), low, high)

    def bound(x: Value) -> Value:
        size = np.minimum(abs(x), 1e100)
        return np.copysign(np.log1p(size + size * size / (1 + np.sqrt(1 + size * size))), x)

    def narrow(_: Value, a: Value, b: Value) -> tuple[Sequence[Value], Value]:
        left, right = b - ratio * (b - a), a + ratio * (b - a)
        first, second = (logpdf(position(t)) for t in (left, right))
        first, second = (np.where(np.isnan(y), -np.inf, y) for y in (first, second))
        rising = np.where(first == second, abs(right) < abs(left), first < second)
        return (np.where(rising, left, a), np.where(rising, b, right)), False

    a, b = iterate(narrow, (bound(low), bound(high)), 60)
    return position((a + b) / 2)
