"""Finding where a statistic's mass lies, by several means that fail in different ways."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ppl_plugins.importance.bidding import Need
from ppl_plugins.importance.exploration.clusters import apart, clusters
from ppl_plugins.importance.exploration.particles import Swarm, descend
from ppl_plugins.importance.exploration.rays import along_axes, design_points
from ppl_plugins.importance.exploration.sample import Sample
from ppl_plugins.importance.exploration.terrain import WHOLE, Goal, Margin, Terrain
from ppl_plugins.importance.influence import tail_of, widened
from ppl_plugins.importance.proposal import normals
from ppl_plugins.importance.proposal.normals import Normal

_SWARMED_WAYS = 12
_GRADIENT_NUMBERS = 2e7
_MOST_ANCHORS = 256
_MOST_CLUSTERS = 16
_NEGLIGIBLE = 20.0  # a log density ratio


@dataclass
class Findings:
    """Normals that sit on the regions found, and points (dimension, n) spread over them."""

    normals: list[Normal] = field(default_factory=list)
    points: list[np.ndarray] = field(default_factory=list)

    def add_points(self, points: np.ndarray) -> None:
        """Points that were copied and stirred are worth fewer independent ones."""
        self.points.append(points)
        groups = clusters(points, _MOST_CLUSTERS)
        for members in [*groups, points] if len(groups) > 4 else groups:
            count = members.shape[1]
            worth = 1 + count / np.clip(len(points), 8, 24)
            share = np.full(count, 1 / count)
            self.normals.append(normals.fit(members, share, worth, np.zeros(len(points))))


class Explorer:
    """Each call of `explore` is independent of those before, and tries ways that they did not."""

    def __init__(self, terrain: Terrain, needs: Sequence[Need], rng: np.random.Generator) -> None:
        self.terrain, self.needs, self.rng = terrain, needs, rng
        self._untried = {goal: rng.permutation(goal.ways.count) for goal in terrain.goals}
        self._first = True

    def explore(self) -> Findings:
        findings = Findings()
        for goal in self.terrain.goals:
            if goal.level is None or not self._first or self._find_level(goal):
                self._pursue(goal, findings)
        if any(need.statistic.kind not in ("P", "Quantile") for need in self.needs):
            # A mean's mass lies wherever its values are large, which no margin describes.
            wide = Sample.at(self.terrain, self.needs, *self._widened())
            if wide.mass.any():
                findings.add_points(wide.resampled(self.rng, 768, power=0.5))
        self._first = False
        return findings

    def _widened(self) -> tuple[np.ndarray, np.ndarray]:
        dimension = self.terrain.dimension
        return widened(self.rng, dimension, int(np.clip(2**19 // dimension, 1024, 4096)))

    def _pursue(self, goal: Goal, findings: Findings) -> None:
        terrain, rng, margin = self.terrain, self.rng, self.terrain.margin(goal)
        anchors = [along_axes(margin, terrain.dimension)] if self._first else []
        anchors.append(self._design_points(goal, margin))
        forks = goal.ways.count if goal.ways.count > 1 else 0
        picks = np.append(WHOLE, rng.permutation(forks)[: _SWARMED_WAYS if forks < 50 else 2])
        z = rng.standard_normal((terrain.dimension, len(picks), self._size(len(picks))))
        arrived = descend(margin, Swarm.at(margin, z, picks), rng, lambda: terrain.exhausted)
        groups = [swarm.z for swarm in arrived] + self._wide_hits(margin, z.shape[2])
        if groups:
            z = np.concatenate(groups, axis=1)
            swarm = Swarm.at(margin, z, np.full(z.shape[1], WHOLE))
            swarm.stir(margin, rng, sweeps=4 if terrain.dimension <= 8 else 10)
            points = swarm.z[:, swarm.margins <= 0]
            if points.size:
                points = points[:, rng.permutation(points.shape[1])[:1536]]
                findings.add_points(points)
                if self._first and terrain.dimension > 8:  # where a cluster's mean is noisy
                    starts = points[:, : self._affordable(16)]
                    anchors.append(
                        design_points(margin, starts, picks[:1].repeat(len(starts.T)), 4)[0]
                    )
        findings.normals += map(Normal.at, _likeliest(np.hstack(anchors)).T)

    def _design_points(self, goal: Goal, margin: Margin) -> np.ndarray:
        count, dimension = self._affordable(1024), self.terrain.dimension
        picks, self._untried[goal] = np.split(self._untried[goal], [count])
        # The origin may be a saddle, as it is of x * y, so the starts lie a little off it.
        starts = 0.01 * self.rng.standard_normal((dimension, len(picks)))
        rounds = int(np.clip(count // max(len(picks), 1), 1, 8))
        return design_points(margin, starts, picks, rounds)[0]

    def _wide_hits(self, margin: Margin, count: int) -> list[np.ndarray]:
        """One more group, of hits that owe nothing to the margin's slope."""
        z, weight = self._widened()
        # Flattened weights keep regions that only an unlikely point happened to reach.
        chance = (margin(z, np.array(WHOLE)) <= 0) * weight**0.2
        if not chance.any():
            return []
        return [z[:, None, self.rng.choice(len(chance), count, p=chance / chance.sum())]]

    def _find_level(self, goal: Goal) -> bool:
        """Sets a quantile's level to about where its tail begins. Says whether it was reached."""
        terrain, rng, statistic = self.terrain, self.rng, goal.statistic
        assert goal.level is not None
        sign, tail = tail_of(statistic)
        terrain.levels[goal.level.attr] = -math.inf  # which leaves only the condition
        condition, picks = terrain.margin(goal), np.array([WHOLE])

        def shortfall(z: np.ndarray, _: np.ndarray) -> np.ndarray:
            values = terrain.values(z)
            holds = True if statistic.condition is None else values[statistic.condition.id] > 0
            return np.where(holds, np.fmin(-sign * values[statistic.values[0].id], np.inf), np.inf)

        z = rng.standard_normal((terrain.dimension, 1, self._size(1)))
        stages = [(condition, 0.0, -math.inf), (shortfall, -math.inf, math.log(tail))]
        for margin, floor, log_target in stages:
            swarm = Swarm.at(margin, z, picks)
            if not descend(margin, swarm, rng, lambda: terrain.exhausted, floor, log_target):
                return False
            swarm.stir(margin, rng, sweeps=2)
            z = swarm.z
        terrain.levels[goal.level.attr] = -float(swarm.level[0])
        return True

    def _size(self, groups: int) -> int:
        return int(np.clip(2**16 // (groups * max(self.terrain.dimension, 24)), 96, 768)) // 32 * 32

    def _affordable(self, most: int) -> int:
        """How many gradients to take."""
        return int(np.clip(_GRADIENT_NUMBERS // self.terrain.dimension**2 * most // 1024, 1, most))


def _likeliest(points: np.ndarray) -> np.ndarray:
    squares = (points**2).sum(axis=0)
    likely = np.flatnonzero(squares < np.fmin.reduce(squares, initial=np.inf) + 2 * _NEGLIGIBLE)
    points = points[:, likely[np.argsort(squares[likely])]]
    return np.asarray(points[:, apart(points, 1.0)[:_MOST_ANCHORS]])
