"""A mixture as formulas for the kernel. Its numbers are tables, which cost no compiling."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ppl.plugin import Context, Point, Table, Value, Warp, stored, total
from ppl_plugins.importance.mixture import Mixture
from ppl_plugins.importance.normals import Normal, log_scale
from ppl_plugins.importance.steps import Steps, log_term, tilted

Vector = Callable[[Value], Value]
_OFFSET = 300.0
"""Taken from each log density ratio: none then overflows before the weight would underflow."""


def warp(mixture: Mixture, context: Context) -> Warp:
    normals, steps = [normal for normal, _, _ in mixture.parts], mixture.steps
    dimension, shares = len(normals[0].anchor), mixture.part_shares
    part = _choose(shares, context.uniform().u)
    uniform = context.uniforms(dimension)
    if steps is None:
        x = stored(dimension, lambda j: uniform(j).z)
    else:
        x = stored(dimension, lambda j: _stepped(steps, j, uniform(j), part == len(normals)))
    z = stored(dimension, _moved([*normals, normals[0]], part, x))
    ratio = _normal_ratios(normals, shares, z)
    if steps is not None:
        ratio += np.exp(_steps_log_ratio(steps, z) + (np.log(shares[-1]) - _OFFSET))
    return Warp(z, -_OFFSET - np.log(ratio))


def work(mixture: Mixture) -> float:
    """About what `warp` adds to a sample, in additions."""
    normals = [normal for normal, _, _ in mixture.parts]
    rank = max(len(normal.sds) for normal in normals)
    weights = sum(25 + 8 * len(n.sds) + 3 * np.count_nonzero(n.axes) for n in normals)
    return float(weights + len(normals[0].anchor) * (20 * rank + (60 if mixture.steps else 10)))


def _table(values: Sequence[float] | np.ndarray) -> Table:
    return Table(np.append(np.asarray(values, dtype=float).ravel(), 0.0))


def _choose(shares: np.ndarray, u: Value) -> Value:
    """The part that u falls in, by bisection, which keeps the strata of low-discrepancy points."""
    depth = (len(shares) - 1).bit_length()
    starts = np.full(2**depth, 2.0)
    starts[: len(shares)] = np.cumsum(shares) - shares
    table, part = _table(starts), 0.0
    for step in 2.0 ** np.arange(depth)[::-1]:
        part = part + np.where(u >= table[part + step], step, 0.0)
    return part


def _moved(normals: Sequence[Normal], part: Value, x: Vector) -> Vector:
    """`Normal.moved`, with each sample's own normal."""
    dimension, rank = len(normals[0].anchor), max(1, *(len(normal.sds) for normal in normals))
    padded = np.zeros((len(normals), rank, dimension))
    lines = np.zeros((2, len(normals), rank))
    for place, normal in enumerate(normals):
        padded[place, : len(normal.sds)] = normal.axes
        lines[:, place, : len(normal.sds)] = normal.centres, normal.sds - normal.rest
    axes, centres, stretches = _table(padded), _table(lines[0]), _table(lines[1])

    def along(r: Value) -> Value:
        row = part * rank + r
        projection = total(dimension, lambda j: axes[row * dimension + j] * x(j))
        return centres[row] + stretches[row] * projection

    length, rest = stored(rank, along), _table([normal.rest for normal in normals])[part]
    return lambda j: (
        rest * x(j) + total(rank, lambda r: length(r) * axes[(part * rank + r) * dimension + j])
    )


def _normal_ratios(normals: Sequence[Normal], shares: np.ndarray, z: Vector) -> Value:
    """The sum that `log_ratios` has the terms of, reading only the axes' non-zero entries."""
    axes = np.vstack([normal.axes for normal in normals])
    rows, columns = np.nonzero(axes)
    entries, dimensions = _table(axes[rows, columns]), _table(columns)
    centres = _table(np.concatenate([normal.centres for normal in normals]))
    precisions = _table(np.concatenate([1 / normal.sds for normal in normals]))
    rests = _table([normal.rest**-2 for normal in normals])
    scales = _table(np.log(shares[: len(normals)]) + [log_scale(n) for n in normals] - _OFFSET)
    over_entries = _ragged(np.count_nonzero(axes, axis=1))
    over_axes = _ragged(np.array([len(normal.sds) for normal in normals]))
    squares = total(axes.shape[1], lambda j: z(j) * z(j))

    def ratio(k: Value) -> Value:
        def exponent(axis: Value) -> Value:
            y = over_entries(axis, lambda entry: entries[entry] * z(dimensions[entry]))
            return y * y * rests[k] - ((y - centres[axis]) * precisions[axis]) ** 2

        return np.exp((over_axes(k, exponent) + (1 - rests[k]) * squares) / 2 + scales[k])

    return total(len(normals), ratio)


def _ragged(lengths: np.ndarray) -> Callable[[Value, Vector], Value]:
    """Sums a term over one row of a ragged array. The term is given a position in the whole."""
    counts, starts = _table(lengths), _table(np.cumsum(lengths) - lengths)
    return lambda row, term: total(counts[row], lambda place: term(starts[row] + place))


def _row(values: np.ndarray, j: Value) -> Vector:
    return functools.partial(
        lambda table, piece: table[j * values.shape[1] + piece], _table(values)
    )


def _stepped(steps: Steps, j: Value, point: Point, chosen: Value) -> Value:
    other = tilted(point, steps.edges.shape[1], *(_row(t, j) for t in steps.quantile_tables))
    point = Point(np.where(chosen, other.u, point.u), np.where(chosen, other.v, point.v))
    return np.where(chosen, _table(steps.shift)[j] + _table(steps.scale)[j] * point.z, point.z)


def _steps_log_ratio(steps: Steps, z: Vector) -> Value:
    def term(j: Value) -> Value:
        edges, logs = _row(steps.edges, j), _row(np.log(steps.ratios / steps.scale[:, None]), j)
        shift, precision = _table(steps.shift)[j], _table(1 / steps.scale)[j]
        return log_term(z(j), shift, precision, steps.edges.shape[1], edges, logs)

    return total(len(steps.shift), term)
