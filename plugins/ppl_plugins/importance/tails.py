"""The normal's tails on arrays. Importing scipy.special would take longer than most searches."""

from __future__ import annotations

import functools
import math

import numpy as np

from ppl.plugin import Point

_NODES = 2048
_DEEPEST = 26.6  # the root of minus the logarithm of the least tail


def upper_tail(z: np.ndarray) -> np.ndarray:
    return np.asarray(np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2)


def rough_quantile(point: Point) -> np.ndarray:
    """Good to about 1e-4, which is enough for fitting. No estimate is made with it."""
    place = np.sqrt(-np.log(np.minimum(point.u, point.v))) * (_NODES / _DEEPEST)
    node, table = place.astype(np.intp), _quantiles()
    z = table[node] + (place - node) * np.diff(table)[node]
    return np.asarray(np.copysign(z, point.u - point.v))


@functools.cache
def _quantiles() -> np.ndarray:
    z = np.linspace(-0.5, 37.5, 4 * _NODES)
    return np.interp(np.linspace(0, _DEEPEST, _NODES + 1), np.sqrt(-np.log(upper_tail(z))), z)
