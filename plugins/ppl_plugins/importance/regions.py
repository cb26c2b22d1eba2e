"""The distinct ways in which an event happens, for a person to read."""

from __future__ import annotations

import numpy as np

from ppl.plugin import Region, Statistic
from ppl_plugins.importance.audit import Audit
from ppl_plugins.importance.exploration.clusters import apart, distances
from ppl_plugins.importance.exploration.particles import Swarm
from ppl_plugins.importance.exploration.rays import design_points, entry
from ppl_plugins.importance.exploration.terrain import WHOLE, Margin, Terrain

_SMALLEST = 1e-3
_MOST = 128
_HITS = 24
_NUMBERS = 2e6
_ACCOUNTED = 0.6
_COUNTLESS = "The event happens in too many ways to list; the likeliest one found is shown."


def regions_of(
    terrain: Terrain, audit: Audit, rng: np.random.Generator
) -> tuple[dict[Statistic, list[Region]], tuple[str, ...]]:
    """For each statistic with a goal, the regions of its last and narrowest one; and any notes."""
    found: dict[Statistic, list[Region]] = {}
    notes: tuple[str, ...] = ()
    for goal in {goal.statistic: goal for goal in terrain.goals}.values():
        margin = terrain.margin(goal)
        inside = margin(audit.own.z, np.array(WHOLE)) <= 0
        z, mass = audit.own.z[:, inside], audit.own.weight[inside]
        if not mass.any():
            continue
        mass = mass / mass.sum()
        means = np.column_stack([normal.mean for normal in audit.proposal.normals])[:, 1:]
        starts = np.hstack([means, _spread(z, mass, rng)])
        # A hit may not be one again, if it owed that to draws with no coordinate.
        if (hits := margin(starts, np.array(WHOLE)) <= 0).any():
            peaks = _peaks(margin, starts[:, hits], rng)
            shares = _shares(peaks, z, mass)
            if shares.sum() < _ACCOUNTED:
                peaks, shares, notes = peaks[:, :1], np.ones(1), (_COUNTLESS,)
            largest = np.argsort(-shares)[: min(np.count_nonzero(shares >= _SMALLEST), _MOST)]
            points = terrain.readings.at(terrain.variables, peaks[:, largest], goal.statistic)
            found[goal.statistic] = list(map(Region, shares[largest].tolist(), points))
    return found, notes


def _spread(z: np.ndarray, mass: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Hits far from one another, for the regions that no normal of the proposal stands for."""
    hits = z[:, rng.choice(len(mass), 8 * _HITS, p=mass)]
    return hits[:, apart(hits, 3.0)[:_HITS]]


def _peaks(margin: Margin, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The locally most likely points of the event that the starts lead to, likeliest first."""
    starts = starts[:, apart(starts, 0.5)][:, : _affordable(len(starts))]
    peaks, converged = design_points(margin, starts, np.full(starts.shape[1], WHOLE), rounds=5)
    peaks = np.where((peaks**2).sum(axis=0) < (starts**2).sum(axis=0), peaks, starts)
    if not converged.all():
        rough = _pulled_in(margin, peaks[:, ~converged])
        peaks[:, ~converged] = _pulled_in(margin, _annealed(margin, rough, rng))
    return peaks[:, np.argsort((peaks**2).sum(axis=0))]


def _affordable(dimension: int) -> int:
    """How many peaks to look for."""
    return max(int(_NUMBERS / dimension**2), 4)


def _shares(peaks: np.ndarray, z: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """The mass of the hits nearest each peak, with peaks that are close counted as the first."""
    radii = np.sqrt((peaks**2).sum(axis=0))
    labels = _linked(distances(peaks, peaks) < np.maximum(0.45 * radii, 1.0))
    nearest = distances(peaks, z).argmin(axis=0)
    # If nearly every start had its own peak there may be many more, whose hits belong to none.
    if len(set(labels)) > min(_HITS, _affordable(len(z))) / 2:
        reached = (peaks[:, nearest] * z).sum(axis=0) > radii[nearest] * (radii[nearest] - 0.5)
        mass = mass * reached
    return np.bincount(labels[nearest], mass, len(labels))


def _pulled_in(margin: Margin, z: np.ndarray) -> np.ndarray:
    """Moves towards where each coordinate could go if it alone moved: exact at a box's corner."""
    dimension, count = z.shape
    ends = np.arange(2.0)
    if z.size * dimension < _NUMBERS / 8:
        own = (z[:, :, None] * np.eye(dimension)[:, None]).reshape(dimension, -1)
        others = z.repeat(dimension, axis=1) - own
        kept = entry(margin, own, np.full(z.size, WHOLE), ends, others)
    else:
        kept = np.ravel(abs(z.T) > 2)
    corner = z * np.minimum(kept, 1).reshape(count, dimension).T
    back = np.minimum(entry(margin, z - corner, np.full(count, WHOLE), ends, corner), 1)
    return np.asarray(corner + back * (z - corner))


def _annealed(margin: Margin, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cools a few particles from each start, which needs no slope and no smooth boundary."""
    count = 32 if starts.size <= 256 else 8
    swarm = Swarm.at(margin, np.repeat(starts[:, :, None], count, 2), np.full(len(starts.T), WHOLE))
    for heat in np.geomspace(0.2, 1e-3, 10):
        swarm.stir(margin, rng, 1, heat)
        swarm.keep((swarm.z**2).sum(axis=0), np.full(len(swarm.picks), count // 2))
    cooled = swarm.z[:, :, 0]
    return np.where((cooled**2).sum(axis=0) < (starts**2).sum(axis=0), cooled, starts)


def _linked(near: np.ndarray) -> np.ndarray:
    """For each point, the first of those that a chain of near ones joins it to."""
    near, labels = near | near.T, np.arange(len(near))
    while not np.array_equal(labels, joined := np.where(near, labels, len(near)).min(axis=1)):
        labels = joined
    return labels
