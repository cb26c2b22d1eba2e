"""Tables that are read by the row, or read and applied at once. Kernels have routines for them."""

from __future__ import annotations

import copy
import functools
from collections.abc import Sequence

import numpy as np

from ppl.graph.node import Node, Table, Value, apply, astype, fma, view
from ppl.graph.ops import U32, U64
from ppl.graph.point import LEAST_UNIFORM, uniform

OCTAVES = -round(np.log2(LEAST_UNIFORM)) - 1
"""Of min(u, 1 - u)."""

SQUEEZE = 2.0**-OCTAVES
"""Times 1 - u, it falls below every u, so that one number tells both the tail and the side."""

_CACHED_BITS = 15


class Rows:
    """A matrix whose rows a kernel reads with one load each."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix, self._flat = matrix, Table(np.ascontiguousarray(matrix, float).ravel())

    def __getitem__(self, row: Value) -> Sequence[Value]:
        height, width = self.matrix.shape
        if not isinstance(row, Node):
            rows = np.fmin(np.fmax(row, 0), height - 1).astype(np.intp)
            return list(self.matrix.T.take(rows, axis=1))
        first = astype(row, U32) * width
        return [self._flat[first + column] for column in range(width)]


class Polynomials:
    """A polynomial of 4 or 8 terms for each row of a matrix, from the constant term up.

    A row is stored as pairs of terms, in turn from its lower and its upper half. `limits` hold
    every value that its user keeps.
    """

    def __init__(self, matrix: np.ndarray, limits: tuple[float, float] | None = None) -> None:
        (rows, self.terms), self.limits = matrix.shape, limits
        self.table = Table(matrix.reshape(rows, 2, -1, 2).swapaxes(1, 2).ravel())

    def __call__(self, row: Value, x: Value) -> Value:
        """`row` is a whole float. Outside the matrix, the result is an arbitrary number."""
        return apply("polynomial", row, x, attr=self)

    def look_up(self, row: Value, x: Value) -> Value:
        pairs = self.table.values.reshape(-1, self.terms // 4, 2, 2)
        found = pairs.take(np.fmin(np.fmax(row, 0), len(pairs) - 1).astype(np.intp), axis=0)
        *rest, total = (found[..., k, half, n] for half, k, n in np.ndindex(2, pairs.shape[1], 2))
        for coefficient in reversed(rest):
            total = total * x + coefficient
        return total


class Spline:
    """A function of a uniform, as a cubic in `folded` for each of that number's cells.

    Each octave has the same power of two of cells. All values are within `limits`.
    """

    def __init__(self, cubics: np.ndarray, limits: tuple[float, float]) -> None:
        self._cubics, self.limits = Polynomials(cubics), limits
        self.table = self._cubics.table
        self.shift = 53 - (len(cubics) // (2 * OCTAVES)).bit_length()
        self.first = int(view(np.float64(LEAST_UNIFORM * SQUEEZE), U64)) >> self.shift

    def __call__(self, bits: Value) -> Value:
        return apply("spline", bits, attr=self)

    def look_up(self, bits: Value) -> Value:
        x = folded(bits)
        return self._cubics.look_up((view(x, U64) >> self.shift) - self.first, x)


def folded(bits: Value) -> Value:
    """The uniform u of these bits if that is below 1/2, and otherwise (1 - u) `SQUEEZE`."""
    u = uniform(bits)
    return np.where(bits < 1 << 63, u, fma(u, -SQUEEZE, SQUEEZE))


class Steps:
    """A function of 64 bits that has at most one step in each of 2, 4, 8, ... equal cells.

    It is `before` over the first `shares` of a cell, and `after` over the rest. Matrices give a
    function for each row.
    """

    def __init__(self, shares: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        rows = len(np.atleast_2d(shares))
        self._row_bits = (rows - 1).bit_length()
        size = shares.shape[-1] << self._row_bits
        shares, before, after = (np.resize(part, size) for part in (shares, before, after))
        self.shift = 65 - size.bit_length()
        whole = shares >= 1
        cuts = np.arange(size, dtype=np.uint64) << self.shift
        cuts += np.where(whole, 0, shares * 2.0**self.shift).astype(np.uint64)
        self.outcomes = np.column_stack([np.where(whole, before, after), before]).ravel()
        self.table = Table(np.append(self.outcomes.astype(float).view(np.uint64), cuts))

    def __call__(self, bits: Value, row: Value = 0.0) -> Value:
        """Outside the rows, the result is that of an arbitrary one."""
        return apply("steps", _in_row(bits, row, self._row_bits), attr=self)

    def look_up(self, bits: Value) -> Value:
        cell, cuts = bits >> self.shift, self.table.values[len(self.outcomes) :]
        return self.outcomes[2 * cell + (bits < cuts[cell])]

    def with_outcomes(self, outcomes: np.ndarray) -> Steps:
        other, cuts = copy.copy(self), self.table.values[len(outcomes) :]
        other.outcomes, other.table = outcomes, Table(np.append(outcomes.view(np.uint64), cuts))
        return other


class Choice:
    """A function of 64 bits that gives each of its `outcomes`, in turn, an equal share of them."""

    def __init__(self, outcomes: np.ndarray) -> None:
        self.outcomes, self.table = outcomes, Table(outcomes)

    def __call__(self, bits: Value) -> Value:
        return apply("choice", bits, attr=self)

    def look_up(self, bits: Value) -> Value:
        return self.outcomes[chosen(bits, len(self.outcomes))]

    def with_outcomes(self, outcomes: np.ndarray) -> Choice:
        return Choice(outcomes)


class Stairs:
    """A function of 64 bits that gives its `values` in turn, and moves on at each of the `places`.

    Those rise from 0 to 1 along a row, and each row is a function. It is read by the method of Chen
    and Asau (1974): a search from where the bits' cell starts, which seldom takes a step.
    """

    def __init__(self, values: np.ndarray, places: np.ndarray) -> None:
        self._row_bits = (len(places) - 1).bit_length()
        firsts = np.rint(np.pad(places, ((0, 0), (1, 0))) * 2.0**52).astype(np.uint64)
        kept = np.diff(firsts, append=np.uint64(1 << 52)) > 0
        firsts += np.arange(len(places), dtype=np.uint64)[:, None] << 52
        self._lasts = np.roll(firsts[kept] << 12 - self._row_bits, -1) - 1
        self.outcomes = np.broadcast_to(values, kept.shape)[kept]
        size = len(self.outcomes)
        self.shift = 64 - min(size.bit_length() + 5, max(size.bit_length(), _CACHED_BITS))
        starts = np.arange(1 << 64 - self.shift, dtype=np.uint64) << self.shift
        self._guide = np.searchsorted(self._lasts, starts).astype(np.uint32).view(np.uint64)

    @functools.cached_property
    def table(self) -> Table:
        """Where each cell starts, in 32 bits; then each outcome's last bits, and the outcome."""
        pairs = np.column_stack([self._lasts, self.outcomes.view(np.uint64)])
        return Table(np.append(self._guide, pairs))

    def __call__(self, bits: Value, row: Value = 0.0) -> Value:
        return apply("stairs", _in_row(bits, row, self._row_bits), attr=self)

    def look_up(self, bits: Value) -> Value:
        return self.outcomes[np.searchsorted(self._lasts, bits)]


def _in_row(bits: Value, row: Value, row_bits: int) -> Value:
    """With the row's number above them, so that the rows of a table are one function."""
    return bits >> row_bits | astype(row, U64) << 64 - row_bits if row_bits else bits


def chosen(bits: Value, size: Value) -> Value:
    """The floor of `size * bits / 2^64`, for a size below 2^32."""
    size = size & 0xFFFFFFFF
    return (bits >> 32) * size + ((bits & 0xFFFFFFFF) * size >> 32) >> 32
