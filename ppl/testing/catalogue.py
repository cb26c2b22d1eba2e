"""The laws that the harness tries: of each family, ordinary, extreme, truncated and random ones."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ppl.distributions import Family, Law
from ppl.errors import ModelError
from ppl.graph.lanes import SAMPLE
from ppl.graph.node import Table, astype
from ppl.graph.ops import F64
from ppl.graph.point import Point

_LOCATED = [(1, 2), (1e9, 1), (0, 1e-200)]
_RANGES = [(1, 3), (1e9, 1e9 + 1), (1e-200, 1e-199)]
_SCALES = [(2,), (1e-100,), (1e100,)]
_SHAPES = [(2.5, 3), (1, 1), (0.3, 1e-50), (0.002, 1), (1e7, 1e50)]
_EXTREMES = [(1, 2, 0.2), (0, 1, 0), (0, 1, -1.5), (0, 1, 1e-12)]
_PEAKS = [(1, 2, 6), (0, 0, 1), (-1, 1, 1), (80, 80, 80)]

ARGUMENTS: dict[str, list[tuple[Any, ...]]] = {
    **dict.fromkeys(["Cauchy", "Logistic", "Laplace", "Gumbel"], _LOCATED),
    **dict.fromkeys(["Uniform", "LogUniform", "Arcsine"], _RANGES),
    **dict.fromkeys(["Exponential", "Rayleigh", "HalfNormal"], _SCALES),
    **dict.fromkeys(["Gamma", "InverseGamma"], _SHAPES),
    **dict.fromkeys(["GEV", "GPD"], _EXTREMES),
    **dict.fromkeys(["Triangular", "PERT"], _PEAKS),
    "Normal": [*_LOCATED, (5, 0)],
    "LogNormal": [(1, 0.5), (0, 30), (-200, 1e-6)],
    "Weibull": [(2, 3), (0.05, 1), (500, 1e-100)],
    "Pareto": [(2, 3), (1e-100, 0.1), (1, 1e6)],
    "Trapezoid": [(0, 1, 3, 7), (0, 0, 1, 1), (0, 1, 1, 2)],
    "Beta": [(2, 5, -1, 3), (0.5, 0.5, 0, 1), (1e-4, 1e-4, 0, 1), (0.01, 1e6, 0, 1)],
    "StudentT": [(4, 1, 2), (1, 0, 1), (0.2, 0, 1), (1e8, 0, 1)],
    "ChiSquared": [(3,), (0.01,), (1e6,)],
    "F": [(5, 8), (0.2, 0.3), (1e5, 2)],
    "InverseGaussian": [(2, 3), (1, 1e-8), (1e-3, 1e3)],
    "Bernoulli": [(0.3,), (0,), (1,), (1e-4,)],
    "Binomial": [(12, 0.3), (20, 0.5), (500, 0.9), (1e12, 0.3), (1e15, 2e-15), (7, 1), (0, 0.5)],
    "Poisson": [(3.5,), (0,), (1e-4,), (9.99,), (10,), (250,), (1e12,)],
    "Geometric": [(0.3,), (1,), (1e-12,)],
    "NegativeBinomial": [(3, 0.25), (0.01, 0.001), (1e6, 0.5), (2, 1)],
    "Hypergeometric": [(50, 20, 10), (40, 20, 20), (900, 700, 800), (1e9, 1e4, 6e8), (9, 9, 4)],
    "DiscreteUniform": [(1, 6), (3, 3), (-1e12, 1e12)],
    "Discrete": [([5, 1, 4, 3, 2], [1, 5, 1e-4, 3, 0]), (np.arange(3e3), 1 / np.arange(1, 3001))],
    "Empirical": [([2.5, -1, 2.5, 1e9],)],
    "Mixture": [],  # made of laws, in `_accepted`
}

_VECTOR, _MATRIX = [0.5, 1, 2], [[2, 1, 0], [1, 2, -1], [0, -1, 3]]
_GUESSES: list[tuple[Any, ...]] = [
    *(row[:n] for n in range(1, 5) for row in [(2, 3, 5, 7), (0.4, 0.6, 0.7, 0.9), (9, 0.5, 1, 2)]),
    (_VECTOR,),
    (_VECTOR, _MATRIX),
    (),
]
"""Arguments for a family that is not listed. Those that it accepts are used."""


class Case(NamedTuple):
    """A law to draw. In sample i its parameters are those of the constant law `parts[i % n]`."""

    law: Law
    parts: tuple[Law, ...]


def cases(families: Iterable[Family]) -> list[Case]:
    by_name = {family.name: family for family in families}
    found = []
    for family in by_name.values():
        accepted = list(_accepted(family, by_name))
        laws = [law for _, law in accepted]
        if laws and laws[0].size is None:
            laws += _truncated(laws[0])
        found += [Case(law, (law,)) for law in laws]
        found += _random(family, accepted)
    return found


def _accepted(family: Family, others: dict[str, Family]) -> Iterator[tuple[tuple[Any, ...], Law]]:
    rows = ARGUMENTS.get(family.name, _GUESSES)
    if family.name == "Mixture":
        normal = others["Normal"]
        rows = [([normal(0.0, 1.0), normal(50.0, 2.0), x], [3, 1, 1]) for x in (normal(0, 9), 0.0)]
    for row in rows:
        for size in (2, 20) if family.kind == "copula" else (None,):
            with contextlib.suppress(*(() if family.name in ARGUMENTS else (ModelError,))):
                yield row, family.bind(row, {}, size)


def _truncated(law: Law) -> list[Law]:
    """To the middle, and to a far tail."""
    u = np.array([0.2, 0.9, 1 - 1e-9])
    with contextlib.suppress(Exception):  # a broken quantile is reported by its own check
        low, high, far = law.quantile(Point(u, 1 - u))
        return [law.truncated(low, high), law.truncated(far, np.inf)]
    return []


def _random(family: Family, accepted: list[tuple[tuple[Any, ...], Law]]) -> list[Case]:
    """One law whose parameters run through all of the family's, so that a vector mixes them."""
    alike = [
        (row, law)
        for row, law in accepted
        if (len(row), law.size) == (len(accepted[0][0]), accepted[0][1].size)
        and all(isinstance(x, int | float) for x in row)
    ]
    if len(alike) < 2:
        return []
    rows, laws = zip(*alike, strict=True)
    turn = astype(SAMPLE, F64) % len(rows)
    arguments = [Table(column.copy())[turn] for column in np.array(rows, float).T]
    return [Case(family.bind(arguments, {}, laws[0].size), laws)]
