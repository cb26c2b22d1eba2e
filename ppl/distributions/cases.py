"""Discrete laws whose parameters follow from one small whole number, as a table with a row each.

That number may be a loop's pass, as in `Poisson(rate[i])`; another draw, as in `Binomial(n, 0.3)`;
or the state of a chain, as in `Discrete(states, matrix[s[t-1]])`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from ppl.backend import evaluate
from ppl.distributions.listed import VaryingList
from ppl.distributions.numerics.control import patch
from ppl.distributions.numerics.guide import Guide, thresholds
from ppl.graph.lanes import SAMPLE
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Table, Value, as_node
from ppl.graph.ops import OPS
from ppl.graph.point import Point
from ppl.graph.walk import order, substitute

if TYPE_CHECKING:
    from ppl.distributions.law import Law

CASES_COST = 40

_MOST_ROWS, _MOST_ENTRIES = 1024, 1 << 17
_NEVER = 2.0**-65
"""A probability that no sampler's 64 bits can reach."""

_WIDTHS = 64, 256, 512, 1024, 4096


class Cases(NamedTuple):
    """A sample's law has the `probabilities` of these `values` that are in its `row`."""

    values: np.ndarray
    probabilities: np.ndarray
    row: Value


class CaseTable:
    """`law` for each likely value of `source`. Nothing is computed until it is asked for."""

    def __init__(self, law: Law, source: Node, loops: Sequence[Loop]) -> None:
        self._law, self.source, self._loops = law, source, loops

    @classmethod
    def of(cls, law: Law, loops: Sequence[Loop]) -> CaseTable | None:
        """`loops` are those around the law."""
        if not law.operands or not law.discrete:
            return None
        parts = order(law.operands, lambda node: node.op in OPS)
        inputs = (*law.operands, *(arg for part in parts for arg in part.args))
        sources = {n.id: n for n in inputs if n.op not in OPS and n.op != "const"}
        return cls(law, sources.popitem()[1], loops) if len(sources) == 1 else None

    def cases(self, source: Node) -> Cases | None:
        """None if there are too many rows or values, or the law is quick to draw anyway."""
        return self._listing and Cases(*self._listing, source - self._rows[0])

    def quantile(self, source: Node, point: Point) -> Value:
        return self._guide(point, source - self._rows[0])

    def completed(self, x: Value, source: Node, point: Point) -> Value:
        """`x` where the table has a row for `source`, and otherwise the quantile at `point`."""
        rows, defined = self._rows, self._defined
        covered = (source >= rows[0]) & (source <= rows[-1]) & (np.floor(source) == source)
        if not defined.all():
            covered &= Table(defined * 1.0)[source - rows[0]] > 0
        elif self.source.op == "pass":
            return x

        def exact(source: Node, u: Value, v: Value) -> Value:
            return self._given(source).quantile(Point(u, v))

        return patch(x, ~covered, exact, source, point.u, point.v)

    def _given(self, source: Node) -> Law:
        def is_formula(node: Node) -> bool:
            return node.op in OPS or node is self.source

        operands = substitute(self._law.operands, {self.source.id: source}, is_formula)
        return self._law.with_operands(operands)

    def _at(self, sources: np.ndarray, parts: Callable[[Law], Sequence[Value]]) -> np.ndarray:
        """A row for each of some parts of the law, with a column for each value of the source."""
        roots = [as_node(part) for part in parts(self._given(Table(sources)[SAMPLE]))]
        return np.array(evaluate(roots, count=len(sources)), float)

    def _are_defined(self, sources: np.ndarray) -> np.ndarray:
        return np.asarray(~np.isnan(self._at(sources, lambda law: law.operands)).any(axis=0))

    @functools.cached_property
    def _rows(self) -> np.ndarray:
        """The values that the source is likely to take; none, if they are not few."""
        source, first, last = self.source, 0.0, -1.0
        if source.op == "pass":
            counts = (loop.most_passes for loop in self._loops if loop.counter is source)
            last = (next(counts, None) or 0) - 1
        elif source.op == "draw" and (outcomes := source.attr[0].law.outcomes):
            likely = outcomes[0][outcomes[1] > _NEVER]
            first, last = likely[[0, -1]] if (likely == np.floor(likely)).all() else (first, last)
        elif source.op != "draw" or source.attr[0].law.discrete:
            # If only some whole numbers give a law, it is an index, and can be nothing else.
            tried = np.arange(-2.0, _MOST_ROWS)
            defined, between = self._are_defined(np.append(tried, tried + 1e-3)).reshape(2, -1)
            if defined.any() and not (between.any() or defined[0] or defined[-1]):
                first, last = tried[defined][[0, -1]]
        return np.arange(first, last + 1.0) if last - first < _MOST_ROWS else np.empty(0)

    @functools.cached_property
    def _defined(self) -> np.ndarray:
        return self._are_defined(self._rows)

    @functools.cached_property
    def _listing(self) -> tuple[np.ndarray, np.ndarray] | None:
        if self._law.quantile_cost <= CASES_COST or not len(self._rows) or not self._defined.any():
            return None
        rows = np.where(self._defined, self._rows, self._rows[self._defined][0])
        if isinstance(self._law.distribution, VaryingList):
            return self._lists(rows)
        return self._counts(rows) if self._law.distribution.whole else None

    def _lists(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        parts = self._at(rows, lambda law: cast(VaryingList, law.distribution).parts)
        values, weights = parts.reshape(2, -1, len(rows))
        distinct, place = np.unique(values, return_inverse=True)
        if len(rows) * len(distinct) > _MOST_ENTRIES:
            return None
        masses = np.zeros((len(rows), len(distinct)))
        shares = weights / weights.max(axis=0)
        np.add.at(masses, (np.arange(len(rows)), place.reshape(values.shape)), shares)
        return distinct, masses / masses.sum(axis=1, keepdims=True)

    def _counts(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Over a run of whole numbers, past which no mass is left that a double can hold."""
        lows, highs = self._at(rows, lambda law: law.support)
        low, needed = lows.min(), highs.max() - lows.min() + 1
        one_peak = self._law.distribution.one_peak
        for width in (int(min(width, needed)) for width in _WIDTHS if np.isfinite(low)):
            if len(rows) * width > _MOST_ENTRIES:
                break
            if width < needed and (
                not one_peak or self._masses(rows, np.array([low + width])).any()
            ):
                continue
            masses = self._masses(rows, values := low + np.arange(width))
            if (abs(masses.sum(axis=1) - 1) < 1e-9).all():
                return values, masses / masses.sum(axis=1, keepdims=True)
        return None

    def _masses(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        x = Table(np.tile(values, len(rows)))[SAMPLE]
        logs = self._at(rows.repeat(len(values)), lambda law: [law.logpdf(x)])
        return np.asarray(np.exp(logs.reshape(len(rows), -1)))

    @functools.cached_property
    def _guide(self) -> Guide:
        assert self._listing
        values, masses = self._listing
        return Guide(values, thresholds(masses))
