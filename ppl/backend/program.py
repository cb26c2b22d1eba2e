"""What a backend is asked to compute over a block of samples, and what it hands back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ppl.graph.node import Node


class Bins(NamedTuple):
    """A histogram of `size` rows. A sample of non-zero `weight` falls in row `index`, clamped."""

    index: Node
    weight: Node
    value: Node
    size: int


@dataclass(frozen=True, eq=False)
class Program:
    """Nodes with no `draw` left in them, and outside any loop, and what to do with each.

    The block ends at the first sample for which the boolean `undefined` holds.
    """

    columns: tuple[Node, ...] = ()
    sums: tuple[Node, ...] = ()
    maxima: tuple[Node, ...] = ()
    bins: tuple[Bins, ...] = ()
    undefined: Node | None = None


@dataclass(frozen=True, eq=False)
class Block:
    """The samples from `start`, a multiple of `GROUP_SIZE`, up to `start + count`.

    `arguments` has the values of parameters, and of named tables. `given` is the matrix that
    `given` nodes read, a column per sample. Columns are written only if `keep` is set.
    """

    start: int
    count: int
    arguments: Mapping[str, Any] = field(default_factory=dict)
    given: np.ndarray | None = None
    keep: bool = False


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
