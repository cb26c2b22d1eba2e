"""The distinct ways in which an event happens, for a person to read."""

from __future__ import annotations

import numpy as np

from ppl.plugin import Problem, Region, Statistic
from ppl_plugins.importance.audit import Audit
from ppl_plugins.importance.clusters import apart, distances
from ppl_plugins.importance.particles import Swarm
from ppl_plugins.importance.rays import design_points
from ppl_plugins.importance.terrain import WHOLE, Margin, Terrain

_SMALLEST = 1e-3
_MOST = 128
_HITS = 24
_NUMBERS = 2e6


def regions_of(
    problem: Problem, terrain: Terrain, audit: Audit, rng: np.random.Generator
) -> dict[Statistic, list[Region]]:
    """For each statistic with a goal, the regions of its last one: the narrowest event."""
    found = {}
    for goal in {goal.statistic: goal for goal in terrain.goals}.values():
        margin = terrain.margin(goal)
        inside = margin(audit.own.z, np.array(WHOLE)) <= 0
        z, mass = audit.own.z[:, inside], audit.own.weight[inside]
        if mass.any():
            means = np.column_stack([normal.mean for normal in audit.proposal.normals])[:, 1:]
            peaks, shares = _peaks(margin, z, mass / mass.sum(), means, rng)
            points = terrain.readings.at(terrain.variables, peaks)
            found[goal.statistic] = list(map(Region, shares.tolist(), points))
    return found


def _peaks(
    margin: Margin, z: np.ndarray, mass: np.ndarray, means: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The locally most likely points of the event, with the share of the hits nearest each."""
    means = means[:, margin(means, np.array(WHOLE)) <= 0]
    starts = np.hstack([means, z[:, rng.choice(len(mass), _HITS, p=mass)]])
    starts = starts[:, apart(starts, 0.5)][:, : max(int(_NUMBERS / len(z) ** 2), 2)]
    peaks, converged = design_points(margin, starts, np.full(starts.shape[1], WHOLE))
    peaks = np.where(np.isnan(peaks), starts, peaks)
    if not converged.all():
        peaks[:, ~converged] = _annealed(margin, peaks[:, ~converged], rng)
    radii = np.sqrt((peaks**2).sum(axis=0))
    peaks, radii = peaks[:, np.argsort(radii)], np.sort(radii)
    labels = _linked(distances(peaks, peaks) < np.maximum(0.45 * radii, 1.0))
    nearest = distances(peaks, z).argmin(axis=0)
    if len(set(labels)) > _HITS / 2:  # there may be many more, and their hits belong to none
        reached = (peaks[:, nearest] * z).sum(axis=0) > radii[nearest] * (radii[nearest] - 0.75)
        mass = mass * reached
    shares = np.bincount(labels[nearest], mass, len(labels))
    largest = [place for place in np.argsort(-shares)[:_MOST] if shares[place] >= _SMALLEST]
    return peaks[:, largest], shares[largest]


def _annealed(margin: Margin, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cools a few particles from each start, which needs no slope and no smooth boundary."""
    count = 32 if len(starts) <= 16 else 8
    swarm = Swarm.at(margin, np.repeat(starts[:, :, None], count, 2), np.full(len(starts.T), WHOLE))
    for heat in np.geomspace(0.1, 1e-4, 12):
        swarm.stir(margin, rng, 1, heat)
        swarm.keep((swarm.z**2).sum(axis=0), np.full(len(swarm.picks), count // 2))
    return swarm.z[:, :, 0]


def _linked(near: np.ndarray) -> np.ndarray:
    """For each point, the first of those that a chain of near ones joins it to."""
    near, labels = near | near.T, np.arange(len(near))
    while not np.array_equal(labels, joined := np.where(near, labels, len(near)).min(axis=1)):
        labels = joined
    return labels
