"""What a backend is asked to compute over a block of samples, and what it hands back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ppl.backend.schedule import expand
from ppl.backend.simplify import simplified
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.node import Node, astype
from ppl.graph.ops import F64
from ppl.graph.walk import Flat, flatten, unflatten

_BIN_COST = 60
_Layout: TypeAlias = tuple[list[int], list[int], bool]


class Bins(NamedTuple):
    """A histogram of `size` rows. A sample of non-zero `weight` falls in row `index`, clamped."""

    index: Node  # type: ignore[assignment]
    weight: Node
    value: Node
    size: int


@dataclass(frozen=True, eq=False)
class Program:
    """Nodes with no `draw` left in them, and outside any loop, and what to do with each.

    The block ends at the first sample for which the boolean `undefined` holds. A program that is
    `lasting` will run for long enough to be worth more compiling, which changes no value.
    """

    columns: tuple[Node, ...] = ()
    sums: tuple[Node, ...] = ()
    maxima: tuple[Node, ...] = ()
    bins: tuple[Bins, ...] = ()
    undefined: Node | None = None
    lasting: bool = False
    is_simplified: bool = False

    @property
    def roots(self) -> list[Node]:
        """Every node named above. All but `undefined` are converted to float64."""
        binned = (node for bins in self.bins for node in bins[:3])
        numbers = [astype(n, F64) for n in (*self.columns, *self.sums, *self.maxima, *binned)]
        return numbers if self.undefined is None else [*numbers, self.undefined]

    @property
    def cost(self) -> float:
        """The work of adding one sample to the totals."""
        return len(self.sums) + len(self.maxima) + _BIN_COST * len(self.bins)

    def with_roots(self, roots: Sequence[Node]) -> Program:
        """The same program over other nodes, given in the order of `roots`."""
        return _assemble(self._layout, roots)

    def simplified(self) -> Program:
        """The same program, with no composite operation left and nothing provably needless."""
        if self.is_simplified:
            return self
        return replace(self.with_roots(simplified(expand(self.roots))), is_simplified=True)

    @property
    def _layout(self) -> _Layout:
        lengths = [len(self.columns), len(self.sums), len(self.maxima)]
        return lengths, [bins.size for bins in self.bins], self.lasting

    def __reduce__(self) -> tuple[Any, ...]:
        # The receiver may lack the module that defines a composite, or round a table otherwise.
        return _restore, (self._layout, flatten(self.simplified().roots))


def _assemble(layout: _Layout, roots: Sequence[Node]) -> Program:
    rest = iter(roots)
    columns, sums, maxima = (tuple(next(rest) for _ in range(length)) for length in layout[0])
    bins = tuple(Bins(next(rest), next(rest), next(rest), size) for size in layout[1])
    return Program(columns, sums, maxima, bins, next(rest, None), layout[2])


def _restore(layout: _Layout, flat: Flat) -> Program:
    return replace(_assemble(layout, unflatten(flat)), is_simplified=True)


@dataclass(frozen=True, eq=False)
class Block:
    """The samples from `start`, a multiple of `GROUP_SIZE`, up to `start + count`.

    `arguments` has the values of parameters, and of named tables. `given` is the matrix that
    `given` nodes read, a column per sample. Columns are written only if `keep` is set: to
    `into`, a float64 matrix with a row for each and `count` columns, or else to a new one.
    """

    start: int
    count: int
    arguments: Mapping[str, Any] = field(default_factory=dict)
    given: np.ndarray | None = None
    keep: bool = False
    into: np.ndarray | None = None

    def room(self, rows: int) -> np.ndarray | None:
        """The matrix for this many columns of a program, or None if they are not kept."""
        if not self.keep:
            return None
        if self.into is None:
            return np.empty((rows, self.count))
        if self.into.shape != (rows, self.count) or self.into.dtype != float:
            raise ValueError(f"`into` must be a float64 matrix of shape {rows, self.count}")
        return self.into


@dataclass
class Output:
    """A block's totals.

    `columns` has a row per column of the program, or is None. `maxima[k, j]` is the greatest value,
    ignoring NaN, among the samples equal to j modulo `GROUP_SIZE`, and -inf if there were none.
    A row of `bins[k]` is Σweight, Σweight·value, max(-value) and max(value). `work` is the cost of
    what each sample needed, in additions, summed: it depends on neither backend nor vector width.
    `undefined` is the sample that ended the block, after which the other fields mean nothing.
    """

    columns: np.ndarray | None
    sums: np.ndarray
    maxima: np.ndarray
    bins: list[np.ndarray]
    work: float
    undefined: int | None = None

    @classmethod
    def empty(cls, program: Program, block: Block) -> Output:
        """The totals of no samples, with room for the block's columns."""
        columns = block.room(len(program.columns))
        maxima = np.full((len(program.maxima), GROUP_SIZE), -np.inf)
        bins = [np.tile([0.0, 0.0, -np.inf, -np.inf], (bins.size, 1)) for bins in program.bins]
        return cls(columns, np.zeros(len(program.sums)), maxima, bins, 0.0)


def add_bins(rows: np.ndarray, more: np.ndarray) -> None:
    """Merges the rows of one histogram into those of another."""
    # As complex numbers, each pair of columns is one, which NumPy strides over far faster.
    totals = rows.view(complex)[:, 0] + more.view(complex)[:, 0]
    np.maximum(rows, more, out=rows)
    rows.view(complex)[:, 0] = totals


class Kernel(Protocol):
    """A program that is ready to run, on any number of threads at once."""

    def run(self, block: Block) -> Output: ...
