"""Coordinates that act as switches: a rare failure, or a count that brings in more passes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from ppl_plugins.importance.exploration.rays import PRECISION, entry
from ppl_plugins.importance.exploration.terrain import WHOLE, Margin
from ppl_plugins.importance.proposal.steps import Gates

_MARKS = np.array([0.0, 4.0, 8.0, 12.0])
_SHORT = 4.0 * PRECISION  # `entry` overshoots by up to this
_NUMBERS = 2**21
_WHOLE = np.array(WHOLE)


def cliffs_of(margin: Margin, dimension: int) -> np.ndarray:
    """For each coordinate that does nothing at first, where it makes the margin drop; or NaN."""
    usual, axes = margin(np.zeros((dimension, 1)), _WHOLE), np.eye(dimension)
    rays = np.flatnonzero(np.tile(_is_flat(margin, dimension, 0.8), 2))

    def dropped(z: np.ndarray, picks: np.ndarray) -> np.ndarray:
        return np.where(margin(z, picks) < usual - 1e-9 * abs(usual), 0.0, 1.0)

    radii = np.full(2 * dimension, np.inf)
    radii[rays] = entry(
        dropped, np.hstack([axes, -axes])[:, rays], _WHOLE.repeat(len(rays)), _MARKS
    )
    up, down = radii.reshape(2, dimension) - _SHORT
    return np.where(up < np.inf, up, np.where(down < np.inf, -down, np.nan))


def gates_of(margin: Margin, blocks: Sequence[range], cliffs: np.ndarray) -> Gates:
    """For each idle coordinate, the switch of its own pass, or the scalar, that wakes it first."""
    dimension = len(cliffs)
    gates, axes = Gates.none(dimension), np.eye(dimension)
    idle = _is_flat(margin, dimension, 3.0) & np.isnan(cliffs)
    pairs = (
        (j, other[place % len(other)], sign)
        for block in blocks
        for place, j in enumerate(block)
        if idle[j]
        for other in blocks
        if len(other) in (1, len(block)) and not idle[other[place % len(other)]]
        for sign in (1, -1)
    )
    tried = np.array(list(itertools.islice(pairs, _NUMBERS // dimension)), int).reshape(-1, 3)
    sleepers, switches, signs = tried.T

    def woken(z: np.ndarray, sleeper: np.ndarray) -> np.ndarray:
        nudged = z + 3.0 * (np.arange(dimension)[:, None, None] == sleeper)
        return np.where(abs(margin(nudged, _WHOLE) - margin(z, _WHOLE)) > 0, 0.0, 1.0)

    levels = entry(woken, axes[:, switches] * signs, sleepers, _MARKS[:3]) - _SHORT
    for k in np.argsort(-levels)[np.count_nonzero(levels == np.inf) :]:
        j = sleepers[k]
        gates.switch[j], gates.sign[j], gates.level[j] = switches[k], signs[k], levels[k]
    return gates


def _is_flat(margin: Margin, dimension: int, radius: float) -> np.ndarray:
    axes, usual = radius * np.eye(dimension), margin(np.zeros((dimension, 1)), _WHOLE)
    return np.asarray((margin(axes, _WHOLE) == usual) & (margin(-axes, _WHOLE) == usual))
