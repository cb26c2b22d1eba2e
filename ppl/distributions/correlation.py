"""Correlation matrices: reading one, and saying what is wrong with one that cannot exist."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ppl.distributions.arguments import FINITE, Check, numbers, require
from ppl.distributions.normals import as_matrix, standardised
from ppl.errors import ModelError
from ppl.graph.node import Value

ROUNDING = 1e-12
"""How far rounding may take an entry, or a singular matrix's eigenvalue per row, from its value."""

_MOST_SHOWN = 12


_MEASURES: dict[str, tuple[Callable[[Value], Value], Callable[[Value], Value]]] = {
    "rho": (lambda rho: rho, lambda rho: rho),
    "kendall": (lambda tau: np.sin(np.pi / 2 * tau), lambda rho: np.arcsin(rho) * 2 / np.pi),
    "spearman": (
        lambda s: np.where(abs(s) == 1, s, 2 * np.sin(np.pi / 6 * s)) * 1,
        lambda rho: np.arcsin(rho / 2) * 6 / np.pi,
    ),
}
"""From each way of measuring dependence to the correlation of normal variables, and back."""


def correlation(measure: str, value: Any, names: Sequence[str]) -> Value:
    """The correlation, one for all pairs or a matrix, of normals with the dependence given.

    `measure` is `rho`, `kendall` or `spearman`. `names` has a name per variable, for messages.
    """
    to_rho, from_rho = _MEASURES[measure]
    size = len(names)
    if not isinstance(value, list | tuple | np.ndarray):
        value = Check(lambda x: abs(x) <= 1, "between -1 and 1")(measure, value)
        least = float(from_rho(-1 / (size - 1)))
        rule = f"at least {least:.6g} for a positive semi-definite matrix over {_listed(names)}"
        return to_rho(Check(lambda x: x >= least - ROUNDING, rule)(measure, value))
    matrix = _symmetric(
        measure, value, size, Check(lambda x: abs(x) < 1 + 1e-9, "between -1 and 1")
    )
    _check_diagonal(measure, matrix, Check(lambda x: x > 1 - 1e-9, "1"))
    if matrix.dtype == object:
        return [[to_rho(entry) for entry in row] for row in matrix]
    matrix = to_rho(np.clip(matrix, -1, 1))
    np.fill_diagonal(matrix, 1)
    _require_possible(matrix, names, from_rho)
    return matrix


def covariance(value: Any, names: Sequence[str]) -> Value:
    """A covariance matrix, checked."""
    matrix = _symmetric("cov", value, len(names), FINITE)
    rule = "0 or more for a positive semi-definite matrix"
    _check_diagonal("cov", matrix, Check(lambda x: x >= 0, rule))
    if matrix.dtype == object:
        return matrix.tolist()
    sd, rho = standardised(matrix)
    _require_possible(np.clip(rho, -1e6, 1e6), names, lambda rho: rho * np.outer(sd, sd))
    return matrix


def _symmetric(what: str, rows: Any, size: int, check: Check) -> np.ndarray:
    def has_size(value: Any) -> bool:
        return isinstance(value, list | tuple | np.ndarray) and len(value) == size

    if not has_size(rows) or not all(map(has_size, rows)):
        raise ModelError(
            f"{what} must be a {size} by {size} matrix, with a row and a column per variable",
            hint="write a matrix row by row, as in [[1, 0.5], [0.5, 1]]",
        )
    matrix = as_matrix([numbers(f"row {i} of {what}", row, check) for i, row in enumerate(rows, 1)])

    def close(a: Value, b: Value, variances: Value) -> Value:
        return abs(a - b) <= 1e-9 * np.sqrt(abs(variances))

    diagonal, lower = np.diag(matrix), np.tri(size, k=-1, dtype=bool)
    traced = matrix.dtype == object
    suspects = lower if traced else lower & ~close(matrix, matrix.T, np.outer(diagonal, diagonal))
    for i, j in np.argwhere(suspects):
        same = close(matrix[i, j], matrix[j, i], diagonal[i] * diagonal[j])
        message = f"{what} must be symmetric, but [{i + 1}][{j + 1}] is {{}}"
        matrix[i, j] = require(matrix[i, j], same, f"{message} and [{j + 1}][{i + 1}] is not")
    return np.where(lower, matrix, matrix.T)


def _check_diagonal(what: str, matrix: np.ndarray, check: Check) -> None:
    for i in range(len(matrix)):
        matrix[i, i] = check(f"{what}[{i + 1}][{i + 1}]", matrix[i, i])


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_SHOWN:
        return f"{', '.join(names[:_MOST_SHOWN])} and {len(names) - _MOST_SHOWN} more"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _require_possible(
    matrix: np.ndarray, names: Sequence[str], written: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Refuses a constant, symmetric matrix with a unit diagonal that no variables can have.

    `written` turns a correlation matrix into the terms that the model gave this one in.
    """
    if _possible(matrix):
        return
    odd = _at_odds(matrix)
    message = (
        f"the matrix is not positive semi-definite: {_listed([names[i] for i in odd])} "
        "cannot have these correlations all at once"
    )
    if len(odd) > _MOST_SHOWN:
        raise ModelError(message, hint="weaken the correlations among them")
    part = np.ix_(*[range(len(matrix)) if len(matrix) <= _MOST_SHOWN else odd] * 2)
    mended = matrix.copy()
    mended[part] = _nearest(matrix[part])
    rows = ("[" + ", ".join(f"{x:.6g}" for x in row) + "]" for row in written(mended)[part])
    scope = "" if len(matrix) <= _MOST_SHOWN else " for those variables"
    raise ModelError(
        message, hint=f"the nearest valid matrix{scope} is\n[" + ",\n ".join(rows) + "]"
    )


def _possible(matrix: np.ndarray) -> bool:
    return bool(np.linalg.eigvalsh(matrix)[0] >= -ROUNDING * len(matrix))


def _at_odds(matrix: np.ndarray) -> list[int]:
    """A few rows whose correlations are impossible by themselves."""

    def impossible(rows: Sequence[int]) -> bool:
        return not _possible(matrix[np.ix_(rows, rows)])

    suspects = np.argsort(-abs(np.linalg.eigh(matrix)[1][:, 0]), kind="stable").tolist()
    count = bisect.bisect(range(len(matrix)), False, lo=2, key=lambda n: impossible(suspects[:n]))
    odd = suspects[:count]
    for row in reversed(odd[:100] if count <= 100 else []):
        if impossible(others := [other for other in odd if other != row]):
            odd = others
    return sorted(odd)


def _nearest(matrix: np.ndarray) -> np.ndarray:
    """Higham's alternating projections (2002), with room to spare for printing six digits."""
    correction = np.zeros_like(matrix)
    for _ in range(500):
        values, vectors = np.linalg.eigh(matrix - correction)
        definite = vectors * np.maximum(values, 2e-5) @ vectors.T
        correction = definite - (matrix - correction)
        matrix = definite.copy()
        np.fill_diagonal(matrix, 1)
    sd = np.sqrt(np.diag(definite))
    return np.asarray(np.round(definite / np.outer(sd, sd), 9) + 0.0)
