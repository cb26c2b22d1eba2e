"""Normal draws with a given correlation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ppl.distributions.components import UNROLLED, Components, combine, elements, tabulate
from ppl.errors import ModelError
from ppl.graph.logic import check
from ppl.graph.loops import stored, total
from ppl.graph.node import Node, Table, Value
from ppl.graph.point import Point

_MOST_RANDOM_ROWS = 30


def as_matrix(rows: Any) -> np.ndarray:
    """An array of floats, or of objects if an entry is random."""
    lists = (row for row in rows if not isinstance(row, np.ndarray) or row.dtype == object)
    return np.array(rows, object if any(isinstance(x, Node) for r in lists for x in r) else float)


def standardised(cov: Any) -> tuple[np.ndarray, np.ndarray]:
    """The standard deviations and the correlation matrix. A constant is correlated with nothing."""
    cov = as_matrix(cov)
    sd = np.array([np.sqrt(variance) for variance in np.diag(cov)], cov.dtype)
    # The floor makes a constant's covariance, unless it is 0, an impossible correlation.
    divisor = np.array([np.maximum(x, 1e-150) for x in sd], cov.dtype)
    rho = cov / divisor / divisor[:, None]
    np.fill_diagonal(rho, 1.0)
    return sd, rho


def correlated_normals(
    rho: Value, size: int, points: Callable[[int], Callable[[Value], Point]]
) -> Components:
    """Standard normals by position. `rho` is a matrix, or one correlation for every pair.

    `points` is `context.uniforms`.
    """
    if not isinstance(rho, list | np.ndarray):
        return _exchangeable(rho, size, points)
    rho = as_matrix(rho)
    factor = _traced_factor(rho) if rho.dtype == object else _factor(rho)
    rank = factor.shape[1]
    point = points(rank)
    if size <= UNROLLED or rho.dtype == object:
        normals = [point(j).z for j in range(rank)]
        return elements(
            [sum(factor[i, j] * normals[j] for j in range(min(i + 1, rank))) for i in range(size)]
        )
    normal, entry = stored(rank, lambda j: point(j).z), Table(factor.ravel())

    def row(i: Value) -> Value:
        return total(np.minimum(i + 1, rank), lambda j: entry[i * rank + j] * normal(j))

    return stored(size, row)


def _exchangeable(
    rho: Value, size: int, points: Callable[[int], Callable[[Value], Point]]
) -> Components:
    point = points(size)
    if size == 2:
        first = point(0).z
        return elements([first, rho * first + np.sqrt((1 - rho) * (1 + rho)) * point(1).z])
    if isinstance(rho, float) and rho >= 0:
        point = points(size + 1)
        shared = np.sqrt(rho) * point(0).z
        return lambda i: shared + np.sqrt(1 - rho) * point(i + 1).z
    # No shared factor gives a negative correlation, but rescaling the mean does.
    normal = tabulate(size, lambda i: point(i).z)
    mean = combine(size, normal) / size
    shared = np.sqrt(np.maximum(1 + (size - 1) * rho, 0)) * mean
    return lambda i: shared + np.sqrt(1 - rho) * (normal(i) - mean)


def _factor(matrix: np.ndarray) -> np.ndarray:
    """A lower triangular L with L Lᵀ = matrix, and as many columns as the matrix has rank.

    Cholesky's own recurrence breaks down on a singular matrix; eigenvectors and QR do not.
    """
    values, vectors = np.linalg.eigh(matrix)
    kept = values > len(matrix) * values[-1] * np.finfo(float).eps
    factor = np.linalg.qr((vectors[:, kept] * np.sqrt(values[kept])).T).R.T
    return np.asarray(factor * np.where(np.diag(factor) < 0, -1, 1))


def _traced_factor(matrix: np.ndarray) -> np.ndarray:
    """Cholesky's factor of a matrix with random entries, undefined where there is none."""
    size = len(matrix)
    if size > _MOST_RANDOM_ROWS:
        raise ModelError(
            f"a matrix with random entries can have {_MOST_RANDOM_ROWS} rows, not {size}",
            hint="write the dependence with shared random factors instead",
        )
    factor = np.zeros((size, size), object)
    for i in range(size):
        for j in range(i):
            left = matrix[i, j] - sum(factor[i, k] * factor[j, k] for k in range(j))
            # With a floor under the pivot, a remainder that a singular row cannot explain
            # becomes a huge entry, which the check below sees.
            factor[i, j] = left / np.maximum(factor[j, j], 1e-8)
        variance = matrix[i, i] - sum(factor[i, k] ** 2 for k in range(i))
        message = f"the matrix is not positive semi-definite: row {i + 1} has {{}} of variance left"
        factor[i, i] = np.sqrt(np.maximum(check(variance, variance > -1e-9, message, variance), 0))
    return factor
