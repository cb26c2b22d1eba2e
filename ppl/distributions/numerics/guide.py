"""Quantiles of a list of values in one look-up, for one or more rows of probabilities."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl.distributions.numerics.control import TINY, iterate, patch
from ppl.distributions.numerics.search import TIE
from ppl.graph.lookups import Stairs
from ppl.graph.node import Table, Value
from ppl.graph.point import LEAST_UNIFORM, Point

_TAIL = 2.0**-10


def thresholds(masses: np.ndarray) -> Value:
    """Along the last axis, the packed point after which each value gives way to the next."""
    lower = np.cumsum(masses[..., :-1], axis=-1)
    upper = np.cumsum(masses[..., :0:-1], axis=-1)[..., ::-1]
    return np.where(lower < upper, lower * (1 + TIE), -np.maximum(upper * (1 - TIE), TINY))


def is_past(threshold: Value, u: Value, v: Value) -> Value:
    return np.where(threshold >= 0, u > threshold, v < -threshold)


class Guide:
    """A point's bits do, unless it is in a tail and may have more digits there than they hold."""

    def __init__(self, values: np.ndarray, thresholds: np.ndarray) -> None:
        self._values, self._size = Table(values), len(values)
        padded = np.pad(thresholds, ((0, 0), (0, 1)), constant_values=-TINY)
        self._thresholds = Table(padded.ravel())
        places = np.where(thresholds >= 0, thresholds, 1 + thresholds)
        self._stairs = Stairs(values, np.maximum.accumulate(places, axis=1))

    def __call__(self, point: Point, row: Value = 0.0) -> Value:
        x = self._stairs(point.bits, row)
        if point.least >= LEAST_UNIFORM:
            return x
        return patch(x, np.minimum(point.u, point.v) < _TAIL, self._search, row, point.u, point.v)

    def _search(self, row: Value, u: Value, v: Value) -> Value:
        passes, first = (self._size - 1).bit_length(), row * self._size

        def step(_: Value, at: Value, stride: Value) -> tuple[Sequence[Value], Value]:
            further = np.minimum(at + stride, self._size)
            past = is_past(self._thresholds[first + (further - 1)], u, v)
            return (np.where(past, further, at), stride / 2), False

        return self._values[iterate(step, (0.0, 2.0 ** (passes - 1)), passes)[0]]
