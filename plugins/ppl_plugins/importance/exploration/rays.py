"""Finding an event's nearest points along straight lines."""

from __future__ import annotations

import numpy as np

from ppl_plugins.importance.exploration.terrain import WHOLE, Margin
from ppl_plugins.importance.influence import FARTHEST

PRECISION = 4.0**-4
"""Of `entry`, as a part of the gap between its marks."""

_RADII = np.concatenate([np.arange(0, 8, 0.5), np.geomspace(8, FARTHEST, 7)])
_STEP = 1e-3
_ALIGNED = 0.9998
_NUMBERS = 2**17  # in one call: larger arrays fall out of the cache


def entry(
    margin: Margin,
    direction: np.ndarray,
    picks: np.ndarray,
    marks: np.ndarray = _RADII,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """The least t with `start + t * direction` in the event, or infinity if no mark is in it."""

    def inside(rays: np.ndarray, t: np.ndarray) -> np.ndarray:
        parts = []
        for part in _batches(len(rays), len(direction) * t.shape[1]):
            z = direction[:, rays[part], None] * t[part]
            z += 0 if start is None else start[:, rays[part], None]
            parts.append(margin(z, picks[rays[part], None]) <= 0)
        return np.concatenate(parts)

    found = np.full(len(picks), np.inf)
    hits = inside(np.arange(len(picks)), np.tile(marks, (len(picks), 1)))
    rays = np.flatnonzero(hits.any(axis=1))
    first = hits[rays].argmax(axis=1)
    high, gap = marks[first], marks[first] - marks[np.maximum(first - 1, 0)]
    for _ in range(4):
        gap = gap / 4
        high = high - gap * inside(rays, high[:, None] - gap[:, None] * [1, 2, 3]).sum(axis=1)
    found[rays] = high
    return found


def along_axes(margin: Margin, dimension: int) -> np.ndarray:
    """The points at which one coordinate alone brings the event about."""
    axes = np.hstack([np.eye(dimension), -np.eye(dimension)])
    picks = np.full(2 * dimension, WHOLE)
    radii = entry(margin, axes, picks, _RADII if dimension <= 32 else np.array([0, 9, FARTHEST]))
    return np.asarray(axes[:, radii < np.inf] * radii[radii < np.inf])


def design_points(
    margin: Margin, starts: np.ndarray, picks: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """From each start, a point of the event that is nearer the origin than its neighbours are.

    This is the iteration of Hasofer and Lind, damped, with each step ending on the boundary. Gives
    the points, NaN where the event was not met, and whether each has converged.
    """
    z, radius = starts.copy(), np.full(len(picks), np.inf)
    converged, active = np.zeros(len(picks), bool), np.arange(len(picks))
    for _ in range(rounds):
        downhill = _unit(-_gradient(margin, z[:, active], picks[active]))
        outward, met = _unit(z[:, active]), radius[active] < np.inf
        converged[active] = met & ((downhill * outward).sum(axis=0) > _ALIGNED)
        trying = ~converged[active] & downhill.any(axis=0)
        moved = []
        for damping in (1.0, 0.4, 0.1, 0.0):
            rays = active[trying]
            direction = _unit((outward + damping * (downhill - outward))[:, trying])
            found = entry(margin, direction, picks[rays])
            nearer = found < radius[rays] * (1 - 1e-4)
            radius[rays[nearer]] = found[nearer]
            z[:, rays[nearer]] = direction[:, nearer] * found[nearer]
            moved.append(rays[nearer])
            trying[trying] = ~nearer
            if not trying.any():
                break
        active = np.concatenate(moved)
        if not len(active):
            break
    return np.where(radius < np.inf, z, np.nan), converged | (radius == 0)


def _gradient(margin: Margin, z: np.ndarray, picks: np.ndarray) -> np.ndarray:
    dimension = len(z)
    steps = _STEP * np.eye(dimension, dimension + 1)[:, None, :]
    values = np.concatenate(
        [
            margin(z[:, part, None] + steps, picks[part, None])
            for part in _batches(len(picks), steps.size)
        ]
    )
    rise = np.nan_to_num((values[:, :-1] - values[:, -1:]).T, posinf=0, neginf=0)
    return np.asarray(rise / np.maximum(abs(rise).max(axis=0), 1e-300))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.sqrt((vectors**2).sum(axis=0)), 1e-300))


def _batches(count: int, numbers_each: int) -> list[slice]:
    size = max(_NUMBERS // numbers_each, 1)
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]
