"""A copula's last step as a table, from one number straight to the normal score of its point.

A marginal's own table is by that score, so a coupled draw is then two look-ups.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.backend import interpreted
from ppl.distributions.numerics.spline import PLACES, fit_cubics
from ppl.graph.lanes import given
from ppl.graph.lookups import Polynomials
from ppl.graph.node import Node, Value, as_node, astype, view
from ppl.graph.ops import F64, OPS, U64
from ppl.graph.point import LEAST_UNIFORM, MOST_SCORE, Point
from ppl.graph.walk import order

_EDGES = np.ldexp(1 + np.arange(8) / 8, np.arange(32)[:, None]).ravel()
"""Of 1 + |x|. The table ends at the first whose point is further out than a uniform can be."""

_BITS = 7, 8, 9
"""An octave has two to the power of one of these cells, the first that is enough."""


def smooth(point_at: Callable[[Value], Point], like: Point) -> Callable[[Value], Point]:
    """`point_at`, a monotone function of any number, as a table if that is as good.

    It is not if its parameters vary, or if uniforms such as `like` can be in a far tail.
    """
    x = given(0)
    z = as_node(point_at(x).z)
    constant = all(n.op in OPS or n.op == "const" for n in order([z], lambda n: n is not x))
    table = _fitted(z) if constant and like.least >= LEAST_UNIFORM else None
    return point_at if table is None else lambda x: Point.from_normal(table(x))


def _fitted(z: Node) -> Callable[[Value], Value] | None:
    exact = interpreted([z])
    beyond = abs(exact(np.outer([-1, 1], _EDGES - 1))[0]) > MOST_SCORE
    ends = _EDGES[beyond.argmax(axis=1)]
    for bits in _BITS if beyond[:, -1].all() and not beyond[:, 0].any() else ():
        sizes = (_cell(ends, bits) + 1).astype(np.intp)
        octave, part = np.divmod(np.concatenate([*map(np.arange, sizes)]), 1 << bits)
        width = np.ldexp(1.0, octave - bits)
        start = width * (part + (1 << bits))
        (scores,) = exact(np.repeat([-1, 1], sizes) * (start + width * PLACES[:, None] - 1))
        share = abs(scores[4] - scores[0]) * (1 + abs(scores[2]))
        cubics, excess = fit_cubics(scores, start, width, share)
        if excess <= 1:
            return _reader(Polynomials(cubics), ends, bits)
    return None


def _reader(cubics: Polynomials, ends: np.ndarray, bits: int) -> Callable[[Value], Value]:
    def score(x: Value) -> Value:
        y = 1 + abs(np.clip(x, 1 - ends[0], ends[1] - 1))
        return cubics(_cell(y, bits) + np.where(x < 0, 0.0, _cell(ends[0], bits) + 1), y)

    return score


def _cell(y: Value, bits: int) -> Value:
    return astype((view(y, U64) >> 52 - bits) - (1023 << bits), F64)
