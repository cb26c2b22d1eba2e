"""A component that changes each coordinate by itself, making parts of its range likelier.

Any 5 of 200 parts failing is billions of regions, too many for a normal each. But it is close to
each part failing with a chance of 5 in 200, and so are one large loss among many, and a count.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppl.plugin import Point, Value

Column = Callable[[Value], Value]
"""One coordinate's entry in a table, by the number of a piece."""
_NODES = 2048
_DEEPEST = 26.6  # the root of minus the logarithm of the least tail


class Gates(NamedTuple):
    """A coordinate matters only while `sign` times its `switch` coordinate is above `level`.

    So it is with the size of a loss that seldom occurs. A switch has no gate of its own.
    """

    switch: np.ndarray
    sign: np.ndarray
    level: np.ndarray

    @classmethod
    def none(cls, dimension: int) -> Gates:
        return cls(np.arange(dimension), np.ones(dimension), np.full(dimension, -np.inf))

    def open(self, z: np.ndarray) -> np.ndarray:
        return np.asarray(self.sign[:, None] * z[self.switch] > self.level[:, None])


@dataclass(frozen=True, eq=False)
class Steps:
    """Each coordinate is `shift + scale * x`, where x's density is the normal's times `ratios`.

    `edges` has a row per coordinate, padded with infinity. They part x's range into pieces, each
    with its ratio. A coordinate whose gate is shut is standard normal instead.
    """

    shift: np.ndarray
    scale: np.ndarray
    edges: np.ndarray
    ratios: np.ndarray
    gates: Gates

    @functools.cached_property
    def quantile_tables(self) -> list[np.ndarray]:
        """By coordinate and piece: where it ends, and the line that maps a uniform's u and v."""
        ends = np.pad(self.edges, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        below, above = upper_tail(-ends), upper_tail(ends)
        mass = self.ratios * np.where(ends[:, :-1] > 0, -np.diff(above), np.diff(below))
        through = np.cumsum(mass, axis=1)
        after = np.cumsum(mass[:, ::-1], axis=1)[:, ::-1] - mass
        slope = 1 / self.ratios
        start_u, start_v = below[:, :-1] - (through - mass) * slope, above[:, 1:] - after * slope
        return [np.where(ends[:, 1:] < np.inf, through, 2.0), start_u, start_v, slope]

    @functools.cached_property
    def _edge_counts(self) -> list[int]:
        return list(map(int, np.isfinite(self.edges).sum(axis=1)))

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        x = np.empty((len(self.shift), count))
        for j, edges in enumerate(self._edge_counts):
            if edges:
                u, columns = rng.random(count), [table[j].take for table in self.quantile_tables]
                x[j] = _rough_quantile(tilted(Point(u, 1 - u), edges, *columns))
            else:
                rng.standard_normal(out=x[j])
        z = np.asarray(self.shift[:, None] + self.scale[:, None] * x)
        shut = ~self.gates.open(z)
        z[shut] = rng.standard_normal(np.count_nonzero(shut))
        return z

    def log_ratio(self, z: np.ndarray) -> np.ndarray:
        logs = np.log(self.ratios / self.scale[:, None])
        terms = (
            log_term(z[j], self.shift[j], 1 / self.scale[j], n, self.edges[j].take, logs[j].take)
            for j, n in enumerate(self._edge_counts)
        )
        return sum(map(np.multiply, terms, self.gates.open(z)), np.zeros(z.shape[1]))


def tilted(
    point: Point, edges: int, end: Column, start_u: Column, start_v: Column, slope: Column
) -> Point:
    """The uniform whose normal quantile is one coordinate's x."""
    beyond = [point.u > end(piece) for piece in range(edges)]
    u, v, rate = (_chosen(beyond, column) for column in (start_u, start_v, slope))
    return Point(np.maximum(u + rate * point.u, 1e-305), np.maximum(v + rate * point.v, 1e-305))


def log_term(
    z: Value, shift: Value, precision: Value, edges: int, edge: Column, log_ratio: Column
) -> Value:
    """The logarithm of one coordinate's density over the standard normal's."""
    x = (z - shift) * precision
    return _chosen([x > edge(k) for k in range(edges)], log_ratio) + (z - x) * (z + x) * 0.5


def _chosen(beyond: list[Value], column: Column) -> Value:
    value = column(0)
    for piece, passed in enumerate(beyond, 1):
        value = np.where(passed, column(piece), value)
    return value


def upper_tail(z: np.ndarray) -> np.ndarray:
    """Importing scipy.special for this would take longer than most searches."""
    return np.asarray(np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2)


def _rough_quantile(point: Point) -> np.ndarray:
    """Good to about 1e-4, which is enough for fitting. No estimate is made with it."""
    place = np.sqrt(-np.log(np.minimum(point.u, point.v))) * (_NODES / _DEEPEST)
    node, table = place.astype(np.intp), _quantiles()
    z = table[node] + (place - node) * np.diff(table)[node]
    return np.asarray(np.copysign(z, point.u - point.v))


@functools.cache
def _quantiles() -> np.ndarray:
    z = np.linspace(-0.5, 37.5, 4 * _NODES)
    return np.interp(np.linspace(0, _DEEPEST, _NODES + 1), np.sqrt(-np.log(upper_tail(z))), z)
