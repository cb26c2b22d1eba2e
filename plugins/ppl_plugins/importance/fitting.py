"""Improving a proposal from its own weighted samples (population Monte Carlo; Cappé et al. 2008)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppl.plugin import Statistic
from ppl_plugins.importance import normals, steps
from ppl_plugins.importance.bidding import Need
from ppl_plugins.importance.influence import influence, unevenness
from ppl_plugins.importance.mixture import Mixture
from ppl_plugins.importance.normals import Normal
from ppl_plugins.importance.terrain import Terrain

_EVEN = 0.15  # of the shares, spread evenly, since a small region's share is poorly known
_NEGLIGIBLE = 1e-8
_OUTLIER = 0.02  # of the whole, carried by one sample
_FITTED = 2048


@dataclass(frozen=True, eq=False)
class Sample:
    """Points with `weight`s that sum to about 1, and each rare statistic's terms at them.

    `target` is what the ideal proposal's density is over the standard normal's, with a mean of 1.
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
        found = {s: influence(s, values, weight, baseline) for s, baseline, _ in needs}
        wanted = [need for each in found.values() for need in each.needs]
        target = sum(wanted, np.zeros_like(weight)) / max(len(wanted), 1)
        return cls(z, weight, values, {s: each.terms for s, each in found.items()}, target)

    @property
    def mass(self) -> np.ndarray:
        """Each point's part of the target."""
        return np.asarray(self.weight * self.target)

    @property
    def unevenness(self) -> float:
        """The number of these samples that are worth one from the ideal proposal."""
        return unevenness(self.target, self.weight, self.weight * len(self.weight))


def refitted(
    mixture: Mixture, sample: Sample, densities: np.ndarray, blocks: Sequence[range], nominal: float
) -> Mixture:
    """One step of expectation maximisation. The standard normal keeps at least `nominal`."""
    hits = np.flatnonzero(sample.mass > 0)
    z, mass, densities = sample.z[:, hits], sample.mass[hits], densities[:, hits]
    shares = _useful(_shares(mixture.shares, densities, mass), densities, mass, mixture)
    claims = _claims(shares, densities) * _clipped(mass)
    kept = [place for place in np.flatnonzero(shares[: len(mixture.normals)]) if place]
    fitted = [_normal(mixture.normals[place], z, claims[place]) for place in kept]
    weights = list(shares[kept])
    for place in np.argsort(-mass)[:4]:  # a heavy sample is at a place that no component covers
        if mass[place] > max(_OUTLIER, 50 / len(mass)):
            fitted.append(normals.fit(z[:, [place]], np.ones(1), 1, np.zeros(len(z))))
            weights.append(min(mass[place], 0.1))
    tilt = None
    if mixture.steps and shares[-1]:
        points, share, count = _claimed(z, claims[-1])
        tilt = steps.fit(points, share, count, blocks) if count > 30 else mixture.steps
        weights += [shares[-1]] if tilt else []
    return blend(mixture.normals[0], fitted, tilt, weights, max(nominal, shares[0]))


def blend(
    standard: Normal,
    others: Sequence[Normal],
    tilt: steps.Steps | None,
    weights: Sequence[float],
    nominal: float,
) -> Mixture:
    if not weights:
        return Mixture([standard], None, np.ones(1))
    shares = (1 - _EVEN) * np.array(weights) / sum(weights) + _EVEN / len(weights)
    nominal = min(nominal, 0.9)
    return Mixture([standard, *others], tilt, np.append(nominal, (1 - nominal) * shares))


def _claims(shares: np.ndarray, densities: np.ndarray) -> np.ndarray:
    claims = shares[:, None] * densities
    return np.asarray(claims / np.maximum(claims.sum(axis=0), 1e-300))


def _shares(shares: np.ndarray, densities: np.ndarray, mass: np.ndarray) -> np.ndarray:
    for _ in range(4):
        mixed = np.einsum("k,kn->n", shares, densities)
        shares = shares * np.einsum("kn,n->k", densities, mass / np.maximum(mixed, 1e-300))
    return shares


def _useful(
    shares: np.ndarray, densities: np.ndarray, mass: np.ndarray, mixture: Mixture
) -> np.ndarray:
    """Drops each component without which the variance is no greater. Steps must earn their cost."""
    shares = np.where(shares < _NEGLIGIBLE, 0.0, shares)
    shares[0] = max(shares[0], 1e-3)
    drawn = (1 - _EVEN) * shares + _EVEN * (shares > 0) / np.count_nonzero(shares)
    mixed = np.einsum("k,kn->n", drawn, densities)
    square = drawn.sum() * (mass / np.maximum(mixed, 1e-300)).sum()
    for place in (place for place in np.argsort(shares) if place and shares[place]):
        without = mixed - drawn[place] * densities[place]
        # A component that is the only one to cover some hits stays, however little they weigh.
        if (mass * (without < 0.01 * mixed)).sum() > 0.2 * shares[place]:
            continue
        after = (drawn.sum() - drawn[place]) * (mass / np.maximum(without, 1e-300)).sum()
        if after < square * (1.3 if place == len(mixture.normals) else 1.002):
            shares[place], drawn[place], mixed, square = 0, 0, without, after
    return _shares(shares, densities, mass)


def _clipped(mass: np.ndarray) -> np.ndarray:
    """The heaviest few made equal, so that no single sample decides a shape (Ionides 2008)."""
    place = max(len(mass) - 1 - int(np.sqrt(len(mass)) / 2), 0)
    return np.asarray(np.minimum(mass, np.partition(mass, place)[place]))


def _claimed(z: np.ndarray, claim: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The points that a component claims, their shares, and how many equal ones they are worth."""
    own = np.flatnonzero(claim >= 1e-3 * claim.max())
    share = claim[own] / max(claim[own].sum(), 1e-320)
    return z[:, own], share, float(1 / max((share**2).sum(), 1e-9)) * bool(share.any())


def _normal(old: Normal, z: np.ndarray, claim: np.ndarray) -> Normal:
    points, share, count = _claimed(z, claim)
    return normals.fit(points, share, count, old.anchor) if count >= 3 else old
