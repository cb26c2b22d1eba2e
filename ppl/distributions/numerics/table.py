"""The inversion table: any quantile function as one polynomial per cell of min(u, 1 - u).

The exponent and top mantissa bits of that number are the cell, so cells shrink with the tail, and
the error in u stays relative to it. A cell that one polynomial does not fit is divided evenly.
The exact quantile serves what is left: the few cells astride a jump, and tails beyond the table.

A point that comes from a normal score, as under a copula, is looked up by that score instead, if
the quantile is smooth enough for even cells. That saves a normal cdf.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from ppl.distributions.numerics.control import patch, traced
from ppl.distributions.numerics.spline import PLACES, fit_cubics, limits_of
from ppl.graph.lookups import OCTAVES, Polynomials, Rows
from ppl.graph.node import Value, astype, composite, const, fma, view
from ppl.graph.ops import F64, U64
from ppl.graph.point import LEAST_UNIFORM, Point

COST = 38

_DEGREE = 7
_BITS = 3
_SHIFT = 52 - _BITS
_FIRST = (1022 - OCTAVES << _BITS) - 1  # cell 0 is everything below the table
_CELLS = (OCTAVES << _BITS) + 2  # and the last one is 1/2 itself
_TOLERANCE = 3e-11
_MOST_PARTS = 256
_SLOW_SHARE = 2e-5  # of the draws, which one cell may leave to the exact quantile
_MOST_ROWS = 8192
_REACH = 8.25  # of the normal score: just past `MOST_SCORE`
_PER_SCORE = (16, 64)  # cells in each unit of it, at the first attempt and at the second
_MOST_CUBICS = 512  # in each unit of it

_NODES = (1 - np.cos(np.pi * np.arange(_DEGREE + 1) / _DEGREE)) / 2
"""Neighbouring cells share their end nodes, so the table has no steps between them."""
_CHECKED = np.array([0, _DEGREE // 2, _DEGREE - 1])
_CHECKS = (_NODES[_CHECKED] + _NODES[_CHECKED + 1]) / 2
_POINTS = np.append(_NODES, _CHECKS)[:, None]


@composite(cost=COST)
def inverted(*args: Value) -> Value:
    *point, table = args
    return table.look_up(Point(*point))


class InversionTable:
    """`exact`, which takes arrays and nodes, to within 1e-10 of min(u, 1 - u) or a few ulps."""

    def __init__(self, exact: Callable[[Point], Value]) -> None:
        self._exact = exact

    def __call__(self, point: Point) -> Value:
        """A point that may be far out needs much code, which is traced only if it is compiled."""
        if point.least >= LEAST_UNIFORM:
            return self.look_up(point)
        score = [] if point.known_z is None else [point.known_z]
        return inverted(point.u, point.v, *score, attr=self)

    def look_up(self, point: Point) -> Value:
        if not traced(point.known_z) or self._by_score is None:
            return self._by_tail(point)
        z, (rows, density) = point.known_z, self._by_score
        along = fma(z, density, _REACH * density)
        x = rows(np.floor(along), along - np.floor(along))
        if point.least >= LEAST_UNIFORM:
            return x
        return patch(x, ~(abs(z) < _REACH), lambda z: self._exact(Point.from_normal(z)), z)

    @property
    def has_scores(self) -> bool:
        return self._by_score is not None

    @functools.cached_property
    def _by_tail(self) -> _TailTable:
        return _TailTable(self._exact)

    @functools.cached_property
    def _by_score(self) -> tuple[Polynomials, int] | None:
        for density in _PER_SCORE:
            rows, excess = _fit(self._exact, *_score_cells(density))
            if excess.max() <= 1:
                return _as_cubics(Polynomials(rows), density)
            if excess.max() > (_PER_SCORE[-1] / density) ** (_DEGREE + 1):
                break
        return None


class _TailTable:
    def __init__(self, exact: Callable[[Point], Value]) -> None:
        self._exact = exact
        first, parts = np.zeros(2 * _CELLS), np.ones(2 * _CELLS, np.intp)
        blocks = [np.full((1, _DEGREE + 1), np.nan)]
        pending = np.flatnonzero(np.arange(2 * _CELLS) % _CELLS)
        while len(pending):
            split = parts[pending]
            upper, tail, width = _tail_cells(pending, split)
            rows, excess = _fit(exact, upper, tail)
            starts = np.cumsum(split) - split
            worst, missed = np.maximum.reduceat(excess, starts), width * (excess > 1)
            matters = (split < 16) | (np.add.reduceat(missed, starts) > _SLOW_SHARE)
            growth = np.clip(1.3 * worst ** (1 / (_DEGREE + 1)), 2, 16)
            finer = np.minimum(np.ceil(split * growth), _MOST_PARTS)
            again = (worst > 1) & matters & (finer > split)
            if finer[again].sum() > _MOST_ROWS:
                again[:] = False
            kept = split * ~again
            first[pending] = sum(map(len, blocks)) + np.cumsum(kept) - kept
            blocks.append(rows[np.repeat(~again, split)])
            pending = pending[again]
            parts[pending] = finer[again]
        matrix = np.concatenate(blocks)
        self._complete, self._divided = not np.isnan(matrix[1:]).any(), parts.max() > 1
        self._parts = Rows(np.column_stack([first, parts]))
        self._rows = Polynomials(matrix if self._divided else matrix[first.astype(np.intp)])

    def __call__(self, point: Point) -> Value:
        lower = point.u < point.v
        tail: Value = np.where(lower, point.u, point.v)
        if point.least < LEAST_UNIFORM:
            tail = np.where(tail >= LEAST_UNIFORM, tail, LEAST_UNIFORM * (1 - 2.0**-_BITS / 4))
        bits = view(tail, U64)
        row = (bits >> _SHIFT) - np.where(lower, _word(_FIRST, bits), _word(_FIRST - _CELLS, bits))
        along = view(bits << _BITS & (1 << 52) - 1 | 0x3FF << 52, F64) - 1
        if self._divided:
            first, parts = self._parts[row]
            part = np.floor(along * parts)
            row, along = first + part, along * parts - part
        x = self._rows(astype(row, F64), along)
        if self._complete and point.least >= LEAST_UNIFORM:
            return x
        return patch(x, np.isnan(x), lambda u, v: self._exact(Point(u, v)), point.u, point.v)


def _as_cubics(rows: Polynomials, density: int) -> tuple[Polynomials, int]:
    """A table by score in more cells and fewer terms, which are quicker to read, if that fits."""
    parts = 1
    while parts * density <= _MOST_CUBICS:
        row, part = np.divmod(np.arange(round(2 * _REACH * density) * parts), parts)
        share = (abs(row / density - _REACH) + 1) / (density * parts)
        values = rows(row, (part + PLACES[:, None]) / parts)
        cubics, excess = fit_cubics(values, 0, 1, share)
        if excess <= 1:
            return Polynomials(cubics, limits_of(values)), density * parts
        parts = int(parts * min(excess**0.25, _MOST_CUBICS)) + 1
    return rows, density


def _tail_cells(cells: np.ndarray, split: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each part of each cell: whether u > 1/2; min(u, 1 - u) at `_POINTS`; its width."""
    upper, position = np.divmod(np.repeat(cells, split), _CELLS)
    start, end = ((position + _FIRST + k << _SHIFT).view(float) for k in (0, 1))
    width = (np.minimum(end, 0.5) - start) / np.repeat(split, split)
    part = np.arange(len(start)) - np.repeat(np.cumsum(split) - split, split)
    return upper, start + width * (part + _POINTS), width


@functools.cache
def _score_cells(density: int) -> tuple[np.ndarray, np.ndarray]:
    """For each cell: whether u > 1/2, and min(u, 1 - u) at `_POINTS`."""
    cells = np.arange(-_REACH * density, _REACH * density)
    return cells >= 0, np.vectorize(math.erfc)(abs(cells + _POINTS) / (density * math.sqrt(2))) / 2


def _fit(
    exact: Callable[[Point], Value], upper: np.ndarray, tail: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each cell: its coefficients, or NaN; and its error over what is allowed."""
    values = exact(Point(np.where(upper, 1 - tail, tail), np.where(upper, tail, 1 - tail)))
    x, checks = values[: _DEGREE + 1], values[_DEGREE + 1 :]
    rise = np.einsum("jk,ji->ki", _interpolation(), x[1:] - x[0])
    powers = _CHECKS ** np.arange(1, _DEGREE + 1)[:, None]
    error = abs(np.einsum("jk,ji->ki", powers, rise) - (checks - x[0])).max(axis=0)
    slope = abs(np.diff(x, axis=0) / np.diff(tail[: _DEGREE + 1], axis=0)).min(axis=0)
    allowed = np.nan_to_num(_TOLERANCE * tail.min(axis=0) * slope)
    excess = np.nan_to_num(error / (allowed + 3 * np.spacing(abs(x).max(axis=0))), nan=np.inf)
    return np.where(excess > 1, np.nan, np.vstack([x[0], rise])).T, excess


def _word(value: int, like: Value) -> Value:
    return np.uint64(value) if isinstance(like, np.ndarray | np.generic) else const(value, U64)


@functools.cache
def _interpolation() -> np.ndarray:
    """From the rises above the first node to the coefficients of t, t^2, ..."""
    return np.linalg.inv(_NODES[1:] ** np.arange(1, _DEGREE + 1)[:, None])
