"""A mixture as formulas for the kernel. Its numbers are tables, which cost no compiling.

Samples drawn side by side come from different components. Looking up each one's own numbers would
be a slow gather, so every sample runs through all the axes' non-zero entries, and keeps its own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ppl.plugin import Context, Loop, Point, Table, Value, Warp, stored, total
from ppl_plugins.importance.proposal.mixture import Mixture
from ppl_plugins.importance.proposal.normals import TWIN_SD, log_scale
from ppl_plugins.importance.proposal.steps import Steps, log_term, tilted

Vector = Callable[[Value], Value]
_OFFSET = 300.0
"""Taken from each log density ratio: none then overflows before the weight would underflow."""


def warp(mixture: Mixture, context: Context) -> Warp:
    steps, shares = mixture.steps, mixture.part_shares
    axes = np.vstack([normal.axes for normal in mixture.normals])
    dimension = axes.shape[1]
    chosen, uniform = _choose(shares, context.uniform().u), context.uniforms(dimension)
    if steps is None:
        x = stored(dimension, lambda j: uniform(j).z)
    else:
        stepped = chosen(np.ones(len(mixture.parts))) == 0
        x = _stepped(steps, uniform, stepped)
    z = stored(dimension, _moved(mixture, axes, chosen, x))
    ratio = _normal_ratios(mixture, axes, z)
    if steps is not None:
        ratio += np.exp(_steps_log_ratio(steps, z) + (np.log(shares[-1]) - _OFFSET))
    return Warp(z, -_OFFSET - np.log(ratio))


def work(mixture: Mixture) -> float:
    """About what `warp` adds to a sample, in additions."""
    entries = sum(np.count_nonzero(normal.axes) for normal in mixture.normals)
    each = 40 if mixture.steps else 10
    return float(30 * len(mixture.parts) + 6 * entries + each * len(mixture.normals[0].anchor))


def _table(values: Sequence[float] | np.ndarray) -> Table:
    """Past its end it reads 0."""
    return Table(np.append(np.asarray(values, dtype=float).ravel(), 0.0))


def _ragged(lengths: np.ndarray) -> Callable[[Value, Vector], Value]:
    """Sums a term over one row of a ragged array. The term is given a position in the whole."""
    counts, starts = _table(lengths), _table(np.cumsum(lengths) - lengths)
    return lambda row, term: total(counts[row], lambda place: term(starts[row] + place))


def _times(matrix: np.ndarray, vector: Vector) -> Vector:
    rows, columns = np.nonzero(matrix)
    entries, places = _table(matrix[rows, columns]), _table(columns)
    over = _ragged(np.count_nonzero(matrix, axis=1))
    return lambda row: over(row, lambda entry: entries[entry] * vector(places[entry]))


def _choose(shares: np.ndarray, u: Value) -> Vector:
    """Reads, from a value for each part, that of the part which u falls in."""
    loop, starts = Loop(len(shares)), _table(np.cumsum(shares) - shares)

    def read(values: Sequence[float] | np.ndarray) -> Value:
        value, reached = _table(values)[loop.counter], u >= starts[loop.counter]
        kept: Value = loop.carry(0.0)
        loop.advance(kept, np.where(reached, value, kept))
        return loop.final(kept)

    return read


def _moved(mixture: Mixture, axes: np.ndarray, chosen: Vector, x: Vector) -> Vector:
    """`Normal.moved`, with each sample's own normal. Steps are left as they are."""
    normals, parts = mixture.normals, mixture.parts
    owner = chosen([place for _, place, _ in parts])
    rest = 1 + chosen([normal.rest - 1 for normal, _, _ in parts])
    least = chosen([TWIN_SD * (normal is not normals[place]) for normal, place, _ in parts])
    owners = _table(np.repeat(np.arange(len(normals)), [len(normal.sds) for normal in normals]))
    centres = _table(np.concatenate([normal.centres for normal in normals]))
    sds, along = _table(np.concatenate([normal.sds for normal in normals])), _times(axes, x)

    def length(axis: Value) -> Value:
        own = centres[axis] + (np.maximum(sds[axis], least) - rest) * along(axis)
        return np.where(owners[axis] == owner, own, 0.0)

    change = _times(axes.T, stored(max(len(axes), 1), length))
    return lambda j: rest * x(j) + change(j)


def _normal_ratios(mixture: Mixture, axes: np.ndarray, z: Vector) -> Value:
    """The normals' densities over the standard one, as in `log_ratios`, summed by their shares."""
    normals = [normal for normal, _, _ in mixture.parts]
    first = np.cumsum([0, *(len(normal.sds) for normal in mixture.normals)])
    rows = _table(np.concatenate([np.arange(first[k], first[k + 1]) for _, k, _ in mixture.parts]))
    centres = _table(np.concatenate([normal.centres for normal in normals]))
    precisions = _table(np.concatenate([1 / normal.sds for normal in normals]))
    rests = _table([normal.rest**-2 for normal in normals])
    logs = np.log(mixture.part_shares[: len(normals)]) + [log_scale(n) for n in normals]
    scales, over_axes = _table(logs - _OFFSET), _ragged(np.array([len(n.sds) for n in normals]))
    along = stored(max(len(axes), 1), _times(axes, z))
    squares = total(axes.shape[1], lambda j: z(j) * z(j))

    def ratio(k: Value) -> Value:
        def exponent(axis: Value) -> Value:
            y = along(rows[axis])
            return y * y * rests[k] - ((y - centres[axis]) * precisions[axis]) ** 2

        return np.exp((over_axes(k, exponent) + (1 - rests[k]) * squares) / 2 + scales[k])

    return total(len(normals), ratio)


def _row(values: np.ndarray, j: Value) -> Vector:
    table = _table(values)
    return lambda piece: table[j * values.shape[1] + piece]


def _stepped(steps: Steps, uniform: Callable[[Value], Point], chosen: Value) -> Vector:
    """Draws of the steps in the samples that are `chosen`, and standard normals in the others."""

    def draw(j: Value) -> Value:
        point = uniform(j)
        other = tilted(point, steps.edges.shape[1], *(_row(t, j) for t in steps.quantile_tables))
        x = Point(np.where(chosen, other.u, point.u), np.where(chosen, other.v, point.v)).z
        return np.where(chosen, _table(steps.shift)[j] + _table(steps.scale)[j] * x, x)

    z: Vector = stored(len(steps.shift), draw)
    if np.isinf(steps.gates.level).all():
        return z
    return stored(len(steps.shift), lambda j: np.where(_is_open(steps, z, j), z(j), uniform(j).z))


def _is_open(steps: Steps, z: Vector, j: Value) -> Value:
    switch, sign, level = (_table(column)[j] for column in steps.gates)
    return sign * z(switch) > level


def _steps_log_ratio(steps: Steps, z: Vector) -> Value:
    def term(j: Value) -> Value:
        edges, logs = _row(steps.edges, j), _row(np.log(steps.ratios / steps.scale[:, None]), j)
        shift, precision = _table(steps.shift)[j], _table(1 / steps.scale)[j]
        own = log_term(z(j), shift, precision, steps.edges.shape[1], edges, logs)
        return np.where(_is_open(steps, z, j), own, 0.0)

    return total(len(steps.shift), term)
