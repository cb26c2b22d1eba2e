"""Fitting cubics to a monotone function of a uniform: the cheapest tables that a kernel reads."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from ppl.graph.lookups import OCTAVES, SQUEEZE, Polynomials, Spline
from ppl.graph.node import Value
from ppl.graph.point import LEAST_UNIFORM

_TOLERANCE = 6e-11
"""Of min(u, 1 - u). With that of an inversion table beneath, it is within 1e-10."""

_NOISE = 2.0**-48
"""The relative error that rounding may already have put into the function's values."""

_PARTS = (128, 256)
"""The cells of an octave, at the first attempt and at the second."""

PLACES = np.arange(5) / 4
"""In a cell. The middle one is the check: there the cubic through the others errs most."""


def fit_spline(exact: Callable[[np.ndarray], np.ndarray]) -> Spline | None:
    """None unless every cell gives `exact` of nearly its u."""
    for parts in _PARTS:
        start, width, uniforms, places = _cells(parts)
        with np.errstate(all="ignore"):
            values = exact(uniforms)
            cubics, excess = fit_cubics(values[places], start, width, width / start)
        if excess <= 1:
            return Spline(cubics, limits_of(values))
        if not excess < (_PARTS[-1] / parts) ** 4:
            break
    return None


def limits_of(values: np.ndarray) -> tuple[float, float]:
    """Bounds for a close fit to a monotone function, given values that include both its ends."""
    low, high = float(values.min()), float(values.max())
    return low - abs(low) * 1e-6 - 1e-300, high + abs(high) * 1e-6 + 1e-300


def fit_cubics(x: np.ndarray, start: Value, width: Value, share: Value) -> tuple[np.ndarray, float]:
    """The cubics through `x`, which has a row for each place, and their error over that allowed.

    In a cell the variable goes from `start` to `start + width`, and u by this `share` of its tail.
    """
    rise, noise = abs(x[4] - x[0]), _NOISE * abs(x[2])
    # Newton's form on the places 0, 1/4, 3/4 and 1, multiplied out.
    slopes = (x[1] - x[0]) * 4, (x[3] - x[1]) * 2, (x[4] - x[3]) * 4
    bends = (slopes[1] - slopes[0]) * (4 / 3), (slopes[2] - slopes[1]) * (4 / 3)
    cubics = [bends[1] - bends[0]]
    for place, term in (0.75, bends[0]), (0.25, slopes[0]), (0, 0.0):
        offset = start / width + place
        cubics = [a - offset * b for a, b in zip([term, *cubics], [*cubics, 0], strict=True)]
    matrix = np.array([c / width**power for power, c in enumerate(cubics)])
    matrix[0] += x[0]
    # A constant cannot overshoot the end of a support, as a cubic could by rounding.
    level = np.minimum(x[2] - x.min(), x.max() - x[2]) <= 2 * noise
    level &= rise <= noise
    matrix[0, level], matrix[1:, level] = x[2, level], 0
    middle = Polynomials(matrix.T)(np.arange(len(rise)), start + width / 2)
    allowed = _TOLERANCE / share * rise + noise + np.finfo(float).smallest_subnormal
    return matrix.T, float((abs(middle - x[2]) / allowed).max())


@functools.cache
def _cells(parts: int) -> tuple[np.ndarray, ...]:
    """Each cell's start and width, folded; the uniforms to evaluate; and which is at each place.

    Far out, a cell holds at most one uniform that can be drawn, which stands for all its places.
    """
    width = np.repeat(LEAST_UNIFORM / parts * 2.0 ** np.arange(OCTAVES), parts)
    start = width * (parts + np.arange(len(width)) % parts)
    sparse = int(np.searchsorted(width, 4 * LEAST_UNIFORM))
    far = (np.floor(start[:sparse] / (2 * LEAST_UNIFORM)) * 2 + 1) * LEAST_UNIFORM
    tails = np.concatenate([far, (start + width * PLACES[:4, None]).T[sparse:].ravel(), [0.5]])
    near = sparse + 4 * np.arange(len(start) - sparse) + np.arange(5)[:, None]
    places = np.hstack([np.tile(np.arange(sparse), (5, 1)), near])
    start, width = (np.append(x * SQUEEZE, x) for x in (start, width))
    return start, width, np.append(1 - tails, tails), np.hstack([places, places + len(tails)])
