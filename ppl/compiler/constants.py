"""Computing, while compiling, the formulas that no sample affects."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ppl import backend
from ppl.backend.program import Block, Program
from ppl.graph.lanes import SAMPLE
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Table, Value, astype, const, number
from ppl.graph.ops import F64
from ppl.graph.walk import order, substitute

# Past this many passes a value, compiling a kernel is quicker than evaluating pass by pass.
_EVALUATED_PASSES = 2_000
_LONGEST_TABLE = 2_000_000


def settle(nodes: Sequence[Node]) -> list[Node]:
    """`nodes`, each replaced by its value if that is the same in every sample and pass.

    An undefined one is kept, so that its cause can be found if it reaches a result.
    """
    fixed = [node for node in nodes if not (node.random or node.loops or node.op == "const")]
    if not fixed:
        return list(nodes)
    if _passes(fixed) <= _EVALUATED_PASSES * len(fixed):
        columns: Value = backend.evaluate(fixed)
    else:
        columns = backend.load(Program(columns=tuple(fixed))).run(Block(0, 1, keep=True)).columns
    values = {node.id: float(column[0]) for node, column in zip(fixed, columns, strict=True)}
    return [n if math.isnan(values.get(n.id, math.nan)) else const(values[n.id]) for n in nodes]


def _passes(roots: Sequence[Node]) -> float:
    """How many passes of loops the roots take; infinite if that is not known."""
    folds = [node for node in order(roots) if node.op == "fold"]
    counts = {fold.attr.loop: number(fold.args[0]) for fold in folds}
    nests = ([counts[loop] for loop in (fold.attr.loop, *fold.loops)] for fold in folds)
    return sum(math.prod(math.inf if n is None else max(n, 1) for n in nest) for nest in nests)


def tabulate(loop: Loop, element: Node) -> np.ndarray | None:
    """`element` in every pass, if no sample affects it and all passes can be computed at once."""
    count = loop.most_passes
    if element.random or element.loops - {loop.id} or count is None or count > _LONGEST_TABLE:
        return None
    if number(loop.until) != 0 or any(node.op in ("state", "fold") for node in order([element])):
        return None
    values = _across(element, loop.counter, astype(SAMPLE, F64), count)
    return None if np.isnan(values).any() else values


def value_at(formula: Node, unknown: Node, x: Value) -> Value:
    """A formula of one unknown, at a number, an array or a node."""
    if isinstance(x, Node):
        return substitute([formula], {unknown.id: x})[0]
    points = np.asarray(x, dtype=float)
    values = _across(formula, unknown, Table(points.ravel())[astype(SAMPLE, F64)], points.size)
    return values.reshape(points.shape)[()]


def _across(formula: Node, unknown: Node, lanes: Node, count: int) -> np.ndarray:
    if count == 0:
        return np.empty(0)
    return np.asarray(backend.evaluate(substitute([formula], {unknown.id: lanes}), count=count)[0])
