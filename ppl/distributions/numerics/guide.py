"""Quantiles of a list of values in one look-up, for one or more rows of probabilities.

This is the guide table of Chen and Asau (1974), made so fine that a search is seldom left to do.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl.distributions.numerics.control import TINY, iterate, patch
from ppl.distributions.numerics.search import TIE
from ppl.graph.lookups import Steps
from ppl.graph.node import Table, Value
from ppl.graph.point import Point

_CACHED_CELLS = 1 << 16


def thresholds(masses: np.ndarray) -> Value:
    """Along the last axis, the packed point after which each value gives way to the next."""
    lower = np.cumsum(masses[..., :-1], axis=-1)
    upper = np.cumsum(masses[..., :0:-1], axis=-1)[..., ::-1]
    return np.where(lower < upper, lower * (1 + TIE), -np.maximum(upper * (1 - TIE), TINY))


def is_past(threshold: Value, u: Value, v: Value) -> Value:
    return np.where(threshold >= 0, u > threshold, v < -threshold)


class Guide:
    """Equal cells of u. One with several thresholds is searched, as is one with any in a tail."""

    def __init__(self, values: np.ndarray, thresholds: np.ndarray) -> None:
        rows, self._size = len(thresholds), len(values)
        self._values = Table(values)
        self._thresholds = Table(
            np.pad(thresholds, ((0, 0), (0, 1)), constant_values=-TINY).ravel()
        )
        places = np.where(thresholds >= 0, thresholds, 1 + thresholds)
        least = 1 << int(((places > 1e-4) & (places < 1 - 1e-4)).sum(axis=1).max()).bit_length()
        room = _CACHED_CELLS >> (rows - 1).bit_length()
        cells = max(min(max(16 * least, 2048), room), least, 256)
        cell = np.minimum(places * cells, cells - 1).astype(np.intp)
        row = np.broadcast_to(np.arange(rows)[:, None], cell.shape)
        # A value with no mass has the threshold of its neighbour, and adds no step.
        steps = (np.diff(thresholds, prepend=0) != 0) & (thresholds != -TINY)
        counts, distinct = (
            np.bincount((row * cells + cell)[kept], minlength=rows * cells).reshape(rows, cells)
            for kept in (row >= 0, steps)
        )
        after = np.cumsum(counts, axis=1)
        outcomes = values[np.array([after - counts, after])]
        shares = np.ones((rows, cells))
        shares[row[steps], cell[steps]] = (places * cells - cell)[steps]
        outcomes[0, :, 0] = np.where(distinct[:, 0], np.nan, outcomes[1, :, 0])
        distinct[:, [0, -1]] *= 2
        outcomes[:, distinct > 1] = np.nan
        self._complete, self._steps = distinct.max() < 2, Steps(shares, *outcomes)

    def __call__(self, point: Point, row: Value = 0.0) -> Value:
        x = self._steps(point.bits, row)
        return x if self._complete else patch(x, np.isnan(x), self._search, row, point.u, point.v)

    def _search(self, row: Value, u: Value, v: Value) -> Value:
        passes, first = (self._size - 1).bit_length(), row * self._size

        def step(_: Value, at: Value, stride: Value) -> tuple[Sequence[Value], Value]:
            further = np.minimum(at + stride, self._size)
            past = is_past(self._thresholds[first + (further - 1)], u, v)
            return (np.where(past, further, at), stride / 2), False

        return self._values[iterate(step, (0.0, 2.0 ** (passes - 1)), passes)[0]]
