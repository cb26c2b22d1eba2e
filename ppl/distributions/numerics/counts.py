"""Mass functions on whole numbers: listed if that is short, otherwise treated as a density."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ppl.distributions.numerics.panels import LogDensity, Panels, cut

MOST_LISTED = 1 << 17
_NEGLIGIBLE = 750.0
_EDGE = 256
_SINGLY, _NODES = 6, 16
"""A tail's first 2^6 masses are added one by one, and each later octave from this many."""


def listing(
    logpmf: LogDensity, low: float, high: float, landmarks: Sequence[float]
) -> tuple[np.ndarray, np.ndarray] | None:
    """The values whose mass a double can hold, and the logs of those masses; None if too many."""
    if high - low > 1024:
        strides = np.exp2(np.append(np.arange(0, 20, 0.25), np.arange(20, 1020, 4)))
        probes = np.add.outer([0, *landmarks], np.concatenate([-strides, [0], strides]))
        k = np.unique(np.clip(np.rint(probes), low, high))
        y = np.nan_to_num(logpmf(k) + 0 * k, nan=-np.inf, neginf=-np.inf)
        held = np.flatnonzero(y >= y.max() - _NEGLIGIBLE)
        low, high = k[max(held[0] - 1, 0)], k[min(held[-1] + 1, len(k) - 1)]
        if high - low > MOST_LISTED:
            return None
    k = low + np.arange(high - low + 1)
    y = np.broadcast_to(logpmf(k), k.shape)
    return k[y > -np.inf], y[y > -np.inf]


def cut_counts(logpmf: LogDensity, low: float, high: float, landmarks: Sequence[float]) -> Panels:
    """Panels of a density whose area within 1/2 of each whole number is that number's mass.

    A mass function too wide to list changes slowly, except near its ends, which stay atoms.
    """

    def logpdf(x: np.ndarray) -> np.ndarray:
        k = np.floor(x)
        t = x - k
        a, b, c, d = (logpmf(k + offset) for offset in (-1, 0, 1, 2))
        bend_b, bend_c = (a - b) + (c - b), (b - c) + (d - c)
        value = b + t * (c - b) - t * (1 - t) * ((2 - t) * bend_b + (1 + t) * bend_c) / 6
        slope = (c - b) + (t - 0.5) * (bend_b + bend_c) / 2
        # Euler-Maclaurin: the mean of f - f''/24 over a unit interval is f at its middle.
        smooth = value - (slope * slope + bend_b + t * (bend_c - bend_b)) / 24
        return np.where((abs(slope) < 0.1) & (abs(x) < 2.0**52), smooth, b)

    first, last = _rough(logpmf, low, 1), _rough(logpmf, high, -1)
    k = np.append(first, last)
    inner = cut(logpdf, low + len(first) - 0.5, high - len(last) + 0.5, landmarks)
    return Panels.joined([inner, Panels.flat(k, k, logpmf(k))])


def mass_beyond(pmf: Callable[..., np.ndarray], x: np.ndarray, *shapes: np.ndarray) -> np.ndarray:
    """For each x, the sum past it of a smooth, falling mass function with these parameters."""
    total, going = np.zeros(len(x)), np.arange(len(x))
    for octave in range(_SINGLY - 1, 1020):
        offsets, weights = _octave_rule(octave)
        part = weights @ pmf(x[going] + offsets[:, None], *(shape[going] for shape in shapes))
        total[going] += part
        going = going[part > 1e-15 * total[going]]
        if not len(going):
            break
    return total


@functools.cache
def _octave_rule(octave: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers past 2^octave, and weights that sum a polynomial from there to twice that."""
    if octave < _SINGLY:
        return np.arange(2.0**_SINGLY) + 1, np.ones(1 << _SINGLY)
    size, powers = 2.0**octave, np.arange(_NODES)
    places = np.rint(0.5 + size * (1 - np.cos(np.pi * (powers + 0.5) / _NODES)) / 2)
    # The means of the powers of t over the midpoints of equal cells of [-1, 1], by Euler-Maclaurin.
    if octave < 14:
        means = np.mean(np.linspace(-1, 1, 2 << octave | 1)[1::2, None] ** powers, axis=0)
    else:
        means = (1 / (powers + 1) - powers / size / size / 6) * (powers % 2 == 0)
    t = (2 * places - 1) / size - 1
    return size + places, size * np.linalg.solve(t ** powers[:, None], means)


def _rough(logpmf: LogDensity, end: float, direction: int) -> np.ndarray:
    """The values beside an end, up to where a cubic follows the logs of their masses."""
    if np.isinf(end):
        return np.empty(0)
    k = end + direction * np.arange(_EDGE)
    misfit = np.flatnonzero(~(abs(np.diff(logpmf(k), 4)) < 1e-9))
    return k[: misfit.max(initial=0) + 4]
