"""The proposal: the standard normal, some other normals, and perhaps one component of steps."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppl_plugins.importance.proposal.normals import Normal, log_ratios
from ppl_plugins.importance.proposal.steps import Steps

_TWIN = 0.3
"""The part of a narrow normal's share that goes to its widened twin."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """`shares` has one for each normal, of which the first is the standard one, then the steps'."""

    normals: Sequence[Normal]
    steps: Steps | None
    shares: np.ndarray

    @functools.cached_property
    def parts(self) -> list[tuple[Normal, int, float]]:
        """The normals with their twins: each with its place in `normals`, and its part of that."""
        parts = []
        for place, normal in enumerate(self.normals):
            twin = normal.widened
            parts.append((normal, place, 1.0 if twin is None else 1 - _TWIN))
            parts += [] if twin is None else [(twin, place, _TWIN)]
        return parts

    @functools.cached_property
    def part_shares(self) -> np.ndarray:
        """The probability of each of `parts`, then of the steps."""
        shares = [self.shares[place] * part for _, place, part in self.parts]
        return np.append(shares, self.shares[len(self.normals) :])

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Points (dimension, count), each part drawing as nearly its share as it can."""
        ends = (np.cumsum(self.part_shares) * count + rng.random()).astype(int).clip(0, count)
        counts, dimension = np.diff(ends, prepend=0), len(self.normals[0].anchor)
        pieces = [
            normal.moved(rng.standard_normal((dimension, size)))
            for (normal, _, _), size in zip(self.parts, counts, strict=False)
        ]
        return np.hstack(pieces + ([self.steps.draw(rng, counts[-1])] if self.steps else []))

    def densities(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each component's density over the mixture's at each point, and the points' weights."""
        logs = log_ratios([normal for normal, _, _ in self.parts], z)
        logs = np.vstack([logs, self.steps.log_ratio(z)]) if self.steps else logs
        top = logs.max(axis=0)
        scaled = np.exp(np.maximum(logs - top, -700))
        densities = np.zeros((len(self.shares), z.shape[1]))
        for row, (_, place, part) in zip(scaled, self.parts, strict=False):
            densities[place] += part * row
        densities[len(self.normals) :] = scaled[len(self.parts) :]
        total = (densities * self.shares[:, None]).sum(axis=0)
        return densities / total, np.exp(-top) / total
