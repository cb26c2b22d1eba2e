"""Costly functions of a small whole number, such as `1.05^t` or `cost[state]`, as tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ppl.backend.facts import Analysis, Listing
from ppl.graph.lookups import Rows
from ppl.graph.node import Node, Table, Value, apply
from ppl.graph.ops import BOOL, F64, OPS

_GATHERING = 16
"""The cost of a `take` at a different place in each lane."""

_LEAST_COLUMNS = {"choice": 4}
"""With fewer functions than this, or else than two, each is quicker in a table of its own."""


class TabledFunctions:
    """`listings` has, by id, the functions that other nodes read and that are quicker to list."""

    def __init__(self, analysis: Analysis, roots: Sequence[Node]) -> None:
        self.listings: dict[int, Listing] = {}
        self._columns: dict[int, list[int]] = defaultdict(list)
        self._rows: dict[int, Sequence[Value]] = {}
        unlisted = (node for node in analysis.nodes if node.id not in analysis.listings)
        kept = {node.id for node in (*roots, *(arg for user in unlisted for arg in user.args))}
        costs: dict[int, float] = {}
        for node in (node for node in analysis.nodes if node.id in analysis.listings):
            own = _GATHERING if node.op == "take" and node.varying else OPS[node.op].cost
            cost = own + sum(costs.get(arg.id, 0) for arg in node.args)
            listing = analysis.listings[node.id]
            if not (steps := len(listing.steps)):  # A constant, such as a needless check.
                cost = 0
            if node.id in kept:
                self._consider(node, listing, cost, comparing=2 * steps)
            else:
                costs[node.id] = cost

    def _consider(self, node: Node, listing: Listing, cost: float, comparing: float) -> None:
        if cost > (min(comparing, _GATHERING - 1) if node.varying else OPS["take"].cost):
            self.listings[node.id] = listing
            if node.varying and comparing > _GATHERING:
                self._columns[listing.source.id].append(node.id)

    def read(self, node: Node, source: Node) -> Value:
        """None if comparing `source` with each of its steps is quicker."""
        listing = self.listings[node.id]
        columns, position = self._columns[listing.source.id], source - listing.first
        drawn = source.op in ("steps", "choice") and node.dtype == F64
        if node.id in columns and len(columns) >= _LEAST_COLUMNS.get(source.op, 2):
            found = self._row(listing.source, position)[columns.index(node.id)]
        elif drawn and len(listing.steps) > 4:  # The draw's own table may as well hold it.
            places = (source.attr.outcomes - listing.first).astype(np.intp)
            table = source.attr.with_outcomes(listing.values.take(places, mode="clip"))
            return apply(source.op, *source.args, attr=table)
        elif node.id in columns or not node.varying:
            found = Table(listing.values.astype(float))[position]
        else:
            return None
        return found != 0 if node.dtype == BOOL else found

    def _row(self, source: Node, position: Value) -> Sequence[Value]:
        """All the functions of `source`, which lie side by side and are read at once."""
        if source.id not in self._rows:
            columns = [self.listings[key].values for key in self._columns[source.id]]
            self._rows[source.id] = Rows(np.column_stack(columns))[position]
        return self._rows[source.id]
