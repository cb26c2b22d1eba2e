"""Quantiles of a family whose shapes come from rows of data, as in `PERT(a[i], b[i], c[i])`.

An inversion table for each row would take too long to build. But as a function of the normal
score, the log of a quantile is so smooth that a few polynomials per row are as accurate.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ppl.backend import evaluate
from ppl.distributions.formulas import Formulas
from ppl.distributions.numerics.control import patch, traced
from ppl.graph.lanes import SAMPLE
from ppl.graph.lookups import Polynomials
from ppl.graph.node import Node, Table, Value, as_node, astype
from ppl.graph.ops import F64
from ppl.graph.point import Point
from ppl.graph.walk import order, substitute

COST = 80

_MOST_ROWS = 2000
_MOST_CELLS = 50_000
_REACH = 8.25  # the normal score of the least uniform
_PIECES, _TERMS = 24, 16
_KEPT = 8
"""Of the terms, once each piece has been divided into parts."""

_TOLERANCE = 1e-11
_NODES = np.cos(np.pi * (np.arange(_TERMS) + 0.5) / _TERMS)


class Stack(NamedTuple):
    """Formulas, and what their parameters are in passes 0, 1, 2, ..."""

    formulas: Formulas
    counter: Node
    shapes: np.ndarray

    def quantile(self, point: Point) -> Value:
        kind: Any = type(self.formulas)
        distinct, position = np.unique(self.shapes, axis=0, return_inverse=True)
        rows, pieces = _polynomials(kind, tuple(map(tuple, distinct)))
        along = (point.z + _REACH) * (pieces / (2 * _REACH))
        piece = np.floor(along)
        y = rows(
            Table(position.ravel() * float(pieces))[self.counter] + piece, 2 * (along - piece) - 1
        )
        held = (abs(point.z) < _REACH) & (y == y) & (self.counter < len(self.shapes))

        def exact(u: Value, v: Value, *shapes: Value) -> Value:
            return kind(*shapes).quantile(Point(u, v))

        x = np.minimum(_scale(self.formulas)[1](y), self.formulas.support[1])
        return patch(x, ~held, exact, point.u, point.v, *vars(self.formulas).values())


def stack(formulas: Formulas) -> Stack | None:
    """The stack, if the parameters vary only with one loop's pass, by which they read data."""
    if formulas.whole or traced(*formulas.support) or tuple(vars(formulas)) != formulas.fields:
        return None
    if not (found := _by_pass(list(vars(formulas).values()))):
        return None
    shapes = np.nan_to_num(np.column_stack(found[1]), nan=1.0)
    few = len(np.unique(shapes, axis=0)) <= _MOST_ROWS
    return Stack(formulas, found[0], shapes) if few else None


def precomputed(value: Value) -> Value:
    """`value`, with any search in it done once for each row of data, not in each sample."""
    searches = traced(value) and any(node.op in ("fold", "special") for node in order([value]))
    if not (found := searches and _by_pass([value])):
        return value
    counter, (column,) = found
    # A row that is undefined is computed again in the kernel, which can then say why.
    known = Table(np.append(column, np.nan))[counter]
    return patch(known, np.isnan(known), lambda k: substitute([value], {counter.id: k})[0], counter)


def _by_pass(values: Sequence[Value]) -> tuple[Node, list[np.ndarray]] | None:
    """The one loop counter that `values` depend on, and their values in its first passes."""
    if not all(isinstance(x, float) or (traced(x) and not x.random) for x in values):
        return None
    roots = [as_node(value) for value in values]
    nodes, loops = order(roots), frozenset().union(*(root.loops for root in roots))
    leaves = [node for node in nodes if not node.args and node.loops & loops]
    if len(leaves) != 1 or (counter := leaves[0]).op != "pass":
        return None
    # The loop's length is not known here, but is seldom more than that of the data it reads.
    count = max((len(node.attr.values) for node in nodes if _reads(node, counter)), default=0)
    if not 0 < count <= _MOST_CELLS:
        return None
    return counter, evaluate(substitute(roots, {counter.id: astype(SAMPLE, F64)}), count=count)


def _reads(node: Node, counter: Node) -> bool:
    """Whether `node` reads a table at a place that follows from `counter` alone."""
    return node.op == "take" and not any(
        part.op in ("take", "state", "result") or (part.op == "pass" and part is not counter)
        for part in order(node.args)
    )


def _scale(formulas: Formulas) -> Sequence[Callable[[Value], Value]]:
    """To and from a scale on which a tail that is a power law is nearly a parabola."""
    return (np.log, np.exp) if formulas.support[0] == 0 else (np.arcsinh, np.sinh)


@functools.lru_cache(maxsize=32)
def _polynomials(
    kind: Callable[..., Formulas], shapes: tuple[tuple[float, ...], ...]
) -> tuple[Polynomials, int]:
    """A row for each part of each shape, NaN where it would be too rough; and a shape's parts."""
    width = 2 * _REACH / _PIECES
    z = width * (np.arange(_PIECES)[:, None] + (_NODES + 1) / 2) - _REACH
    *columns, z = np.broadcast_arrays(*np.array(shapes).T[:, :, None, None], z)
    formulas = kind(*columns)
    y = _scale(formulas)[0](formulas.quantile(Point.from_normal(z))).reshape(-1, _TERMS)
    middle = y[:, _TERMS // 2, None]
    chebyshev = np.polynomial.chebyshev
    to_series = np.linalg.inv(chebyshev.chebvander(_NODES, _TERMS - 1))
    series = np.einsum("ij,kj", y - middle, to_series)
    slope = (np.diff(y) / np.diff(z.reshape(y.shape)) / (1 + abs(z.reshape(y.shape)[:, 1:]))).min(1)
    allowed = _TOLERANCE * slope[:, None] + 2 * np.spacing(np.maximum(abs(middle), 1))
    series[~(abs(series[:, -2:]).sum(axis=1) < allowed[:, 0])] = np.nan
    for parts in 2, 4, 8:
        nodes = (2 * np.arange(parts)[:, None] + 1 + _NODES) / parts - 1
        to_parts = np.einsum("kj,pjl->lpk", to_series, chebyshev.chebvander(nodes, _TERMS - 1))
        divided = np.einsum("il,lpk->ipk", series, to_parts)
        rough = abs(divided[..., _KEPT:]).sum(axis=2) > allowed
        if not rough.any():
            break
    divided[rough] = np.nan
    divided[..., 0] += middle
    powers = [np.pad(chebyshev.cheb2poly([0] * k + [1]), (0, _KEPT - 1 - k)) for k in range(_KEPT)]
    matrix = np.einsum("ipj,jk->ipk", divided[..., :_KEPT], np.array(powers))
    return Polynomials(matrix.reshape(-1, _KEPT)), _PIECES * parts
