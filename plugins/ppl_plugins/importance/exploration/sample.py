"""Weighted points at which the model has been evaluated."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppl.plugin import Statistic
from ppl_plugins.importance.bidding import Need
from ppl_plugins.importance.exploration.terrain import Terrain
from ppl_plugins.importance.influence import influence, unevenness


@dataclass(frozen=True, eq=False)
class Sample:
    """Points with `weight`s that sum to about 1, and each rare statistic's terms at them.

    `target` is the ideal proposal's density over the standard normal's.
    """

    z: np.ndarray
    weight: np.ndarray
    values: dict[int, np.ndarray]
    terms: dict[Statistic, np.ndarray]
    target: np.ndarray

    @classmethod
    def at(
        cls, terrain: Terrain, needs: Sequence[Need], z: np.ndarray, weight: np.ndarray
    ) -> Sample:
        values = terrain.values(z)
        found = {s: influence(s, values, weight, baseline) for s, baseline, *_ in needs}
        wanted = [need for each in found.values() for need in each.needs]
        target = sum(wanted, np.zeros_like(weight)) / max(len(wanted), 1)
        return cls(z, weight, values, {s: each.terms for s, each in found.items()}, target)

    @functools.cached_property
    def mass(self) -> np.ndarray:
        """Each point's part of the target."""
        return np.asarray(self.weight * self.target)

    @property
    def unevenness(self) -> float:
        """The number of these points that are worth one from the ideal proposal."""
        return unevenness(self.target, self.weight, self.weight * len(self.weight))

    @property
    def worth(self) -> float:
        """The effective sample size."""
        return len(self.weight) / self.unevenness

    def resampled(self, rng: np.random.Generator, count: int, power: float = 1) -> np.ndarray:
        """Points drawn by their mass. A lower `power` keeps more of the minor regions."""
        through = np.cumsum(self.mass**power)
        return self.z[:, np.searchsorted(through, rng.random(count) * through[-1])]
