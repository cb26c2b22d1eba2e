"""Turning the normal space so that Sobol's best dimension is the one that matters most.

An option on a path, or a layer on a sum, depends on many inputs but mostly through one linear mix
of them. A reflection that takes the first axis to that mix leaves the standard normal as it is, and
makes the problem nearly one-dimensional (after Imai and Tan 2006).
"""

import functools
from collections.abc import Callable

import numpy as np

from ppl.plugin import (
    WORK_PER_SECOND,
    Address,
    Point,
    Problem,
    Table,
    Value,
    stored,
    total,
)

Points = Callable[[Address], Point]

_DIMENSIONS = range(6, 257)
_NORMAL_COST = 60  # the pilot was given its normals, so its work leaves them out
_WORTH_IT = WORK_PER_SECOND / 16


def leading_direction(problem: Problem) -> np.ndarray | None:
    """The mix, if a function of it fits the pilot far better than a sum of one-input effects.

    Sobol points already integrate such a sum well, and turning them would spoil that.
    """
    query = problem.query
    if query.kind != "estimate" or len(query.statistics) != 1:
        return None
    (statistic,) = query.statistics
    if statistic.kind not in ("E", "P") or statistic.condition is not None:
        return None
    if any(
        v.law.operands and v.law.family.name not in ("Normal", "LogNormal")
        for v in problem.variables
    ):
        return None
    z, values, work = problem.pilot
    y = values[statistic.values[0].id]
    if len(z) not in _DIMENSIONS or not problem.space.complete or not 0 < y.std() < np.inf:
        return None
    tolerance = problem.tolerance(y.mean())
    needed = np.inf if query.fixed else (2 * y.std() / tolerance) ** 2
    if min(needed, query.samples or np.inf) * (work + _NORMAL_COST * len(z)) < _WORTH_IT:
        return None

    y = (y - y.mean()) / y.std()
    slopes = np.linalg.solve(z @ z.T, z @ y)
    direction = slopes / np.linalg.norm(slopes)
    along = np.var(np.diff(y[np.argsort(direction @ z)])) / 2
    rest = y - slopes @ z
    curves = (z * z - 1) @ rest / len(y) / np.sqrt(2), (z * z - 3) * z @ rest / len(y) / np.sqrt(6)
    apart = rest.var() - np.sum(np.square(curves))
    return direction if along < apart / 4 and apart > 0.02 else None


def rotated(points: Points, problem: Problem, direction: np.ndarray) -> Points:
    """Householder's reflection of `points`, for the problem's own variables."""
    size, streams = len(direction), {variable.stream for variable in problem.variables}
    normal = direction * np.copysign(1, direction[0]) + np.eye(size)[0]
    mirror = Table(normal * np.sqrt(2) / np.linalg.norm(normal))

    @functools.cache
    def reflected() -> Points:
        score = stored(size, lambda k: points(Address("rotation", (), (k,), (size,))).z)
        height: Value = total(size, lambda k: mirror[k] * score(k))
        return problem.space.points(lambda k: score(k) - mirror[k] * height)

    return lambda address: (reflected() if address.stream in streams else points)(address)
