"""Improving a proposal from its own weighted samples (Cappé et al. 2008)."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from ppl_plugins.importance.bidding import Need
from ppl_plugins.importance.exploration.explorer import Findings
from ppl_plugins.importance.exploration.rays import design_points
from ppl_plugins.importance.exploration.sample import Sample
from ppl_plugins.importance.exploration.switches import cliffs_of, gates_of
from ppl_plugins.importance.exploration.terrain import WHOLE, Terrain
from ppl_plugins.importance.proposal import normals, stepping
from ppl_plugins.importance.proposal.mixture import Mixture
from ppl_plugins.importance.proposal.normals import Normal
from ppl_plugins.importance.proposal.steps import Gates, Steps

_STRESS = 1.5
"""Shapes are fitted to this power of the weights, which leans them towards the thinly covered."""
_ROUNDS = 12
_ENOUGH = 300  # effective samples
_GOOD, _POOR = 8, 20  # unevenness
_OUTLIER = 0.005  # of the whole, carried by one sample
_MOST_NUMBERS = 2**22
_EVEN = 0.15  # of the shares, spread evenly, since a small region's share is poorly known
_NEGLIGIBLE = 1e-8


class Fitter:
    """The standard normal keeps at least the share `nominal`, which bounds every weight."""

    def __init__(
        self, terrain: Terrain, needs: Sequence[Need], nominal: float, rng: np.random.Generator
    ) -> None:
        self.terrain, self.needs, self.nominal, self.rng = terrain, needs, nominal, rng
        self.origin = np.zeros(terrain.dimension)
        self.blocks = [block for block in terrain.space.coordinates.blocks.values() if block]

    def first(self, findings: Findings) -> Mixture:
        """A mixture that gives everything found an equal chance."""
        tilt, weights = None, [1.0] * len(findings.normals)
        if findings.points:
            points = np.hstack(findings.points)
            count = points.shape[1]
            tilt = self._steps(points, np.full(count, 1 / count), count / 8)
            weights += [max(len(weights) / 3, 1.0)] if tilt else []
        return _blend(Normal.at(self.origin), findings.normals, tilt, weights, self.nominal)

    def sample(self, mixture: Mixture, least: float = 0) -> tuple[Sample, np.ndarray]:
        """Fresh points, with each component's density at them over the mixture's."""
        dimension, size = self.terrain.dimension, len(mixture.shares)
        count = max(3072, 48 * size, 48 * dimension, least)
        z = mixture.draw(self.rng, int(min(count, _MOST_NUMBERS / max(dimension, size, 64))))
        densities, weight = mixture.densities(z)
        self.terrain.charge(densities.size * 2)
        return Sample.at(self.terrain, self.needs, z, weight / z.shape[1]), densities

    def refine(self, mixture: Mixture) -> tuple[Mixture, Sample] | None:
        """Refits until that stops paying, with more points while few of them count."""
        sample, densities = self.sample(mixture)
        least, best, idle = 0.0, math.inf, 0
        for fits in range(_ROUNDS):
            if not sample.mass.any():
                return None
            mixture = self._refitted(mixture, sample, densities)
            sample, densities = self.sample(mixture, least)
            idle = idle + 1 if sample.unevenness > 0.7 * best else 0
            if sample.worth < _ENOUGH:
                least = (2 if sample.mass.astype(bool).sum() > _ENOUGH else 4) * len(sample.weight)
            elif sample.unevenness < _GOOD or idle > (sample.unevenness > _POOR):
                break
            else:
                best = min(best, sample.unevenness)
            if fits and self.terrain.exhausted:
                break
        return (mixture, sample) if sample.mass.any() else None

    def _refitted(self, mixture: Mixture, sample: Sample, densities: np.ndarray) -> Mixture:
        """One step of expectation maximisation."""
        hits = np.flatnonzero(sample.mass > 0)
        z, mass, densities = sample.z[:, hits], sample.mass[hits], densities[:, hits]
        shares, evened = _useful_shares(mixture, densities, mass), _evened(mass**_STRESS)
        claims = _claims_of(shares, densities) * evened
        kept = [place for place in np.flatnonzero(shares[: len(mixture.normals)]).tolist() if place]
        fitted = [_normal(mixture.normals[place], z, claims[place]) for place in kept]
        weights = list(shares[kept])
        heavy = np.argsort(-mass)[:4]  # a heavy sample is where no component is
        added = self._near(z[:, heavy[mass[heavy] > max(_OUTLIER, 20 / len(mass))]])
        fitted, weights = fitted + added, weights + [_OUTLIER * 4] * len(added)
        tilt, tilt_weight, claim = None, shares[-1] if mixture.steps else 0.0, claims[-1]
        if sample.unevenness > _POOR:
            # Many small components fit a diffuse event badly, so ones fitted to it all compete.
            fitted.append(normals.fit(*_claimed(z, evened), self.origin))
            weights.append(0.25)
            tilt_weight, claim = max(tilt_weight, 0.25), evened
        if tilt_weight:
            points, share, worth = _claimed(z, claim)
            tilt = self._steps(points, share, worth) if worth > 40 else mixture.steps
        weights += [tilt_weight] if tilt else []
        return _blend(mixture.normals[0], fitted, tilt, weights, max(self.nominal, shares[0]))

    def _near(self, z: np.ndarray) -> list[Normal]:
        """A normal for each point. In many dimensions a point is mostly noise, unlike its slope."""
        near = [normals.fit(point[:, None], np.ones(1), 1, self.origin) for point in z.T]
        if near and self.terrain.goals and len(z) > 8:
            margin = self.terrain.margin(self.terrain.goals[-1])
            points = design_points(margin, z, np.full(len(near), WHOLE), rounds=1)[0]
            near = [
                n if np.isnan(p[0]) else Normal.at(p) for n, p in zip(near, points.T, strict=True)
            ]
        return near

    @functools.cached_property
    def _switches(self) -> tuple[np.ndarray, Gates]:
        """Those of the last goal, which is a statistic's narrowest."""
        dimension = self.terrain.dimension
        if not self.terrain.goals:
            return np.full(dimension, np.nan), Gates.none(dimension)
        margin = self.terrain.margin(self.terrain.goals[-1])
        cliffs = cliffs_of(margin, dimension)
        return cliffs, gates_of(margin, self.blocks, cliffs)

    def _steps(self, z: np.ndarray, share: np.ndarray, worth: float) -> Steps | None:
        """In a few dimensions, normals can cover any shape."""
        return stepping.fit(z, share, worth, self.blocks, *self._switches) if len(z) > 3 else None


def _evened(mass: np.ndarray) -> np.ndarray:
    """With the heaviest cut down until enough points count (after Ionides 2008)."""
    rising = np.sort(mass)
    above = np.arange(len(mass))[::-1]
    sums = np.cumsum(rising) + above * rising
    worth = sums**2 / (np.cumsum(rising**2) + above * rising**2)
    enough = np.flatnonzero(worth >= min(_ENOUGH / 2, len(mass) / 4))
    return np.asarray(np.minimum(mass, rising[enough[-1]]) if len(enough) else mass)


def _claimed(z: np.ndarray, claim: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The points that a component claims, their shares, and how many equal ones they are worth."""
    own = np.flatnonzero(claim > 1e-4 * claim.max())
    share = claim[own] / claim[own].sum()
    return z[:, own], share, float(1 / (share**2).sum()) if len(own) else 0.0


def _normal(old: Normal, z: np.ndarray, claim: np.ndarray) -> Normal:
    points, share, count = _claimed(z, claim)
    return normals.fit(points, share, count, old.anchor) if count >= 5 else old


def _blend(
    standard: Normal,
    others: Sequence[Normal],
    steps: Steps | None,
    weights: Sequence[float],
    nominal: float,
) -> Mixture:
    """`weights` are those of `others` and `steps`, which share what `nominal` leaves."""
    if not weights:
        return Mixture([standard], None, np.ones(1))
    shares = (1 - _EVEN) * np.array(weights) / sum(weights) + _EVEN / len(weights)
    nominal = min(nominal, 0.9)
    return Mixture([standard, *others], steps, np.append(nominal, (1 - nominal) * shares))


def _claims_of(shares: np.ndarray, densities: np.ndarray) -> np.ndarray:
    """The chance that each component drew each point."""
    claims = shares[:, None] * densities
    return np.asarray(claims / np.maximum(claims.sum(axis=0), 1e-300))


def _useful_shares(mixture: Mixture, densities: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """The likeliest shares, with zero for each component that does not lower the variance."""
    shares = _likeliest(mixture.shares, densities, mass)
    shares = np.where(shares < _NEGLIGIBLE, 0.0, shares)
    shares[0] = max(shares[0], 1e-3)
    drawn = (1 - _EVEN) * shares + _EVEN * (shares > 0) / np.count_nonzero(shares)
    mixed = np.einsum("k,kn->n", drawn, densities)
    square = drawn.sum() * (mass / np.maximum(mixed, 1e-300)).sum()
    for place in (place for place in np.argsort(shares) if place and shares[place]):
        without = mixed - drawn[place] * densities[place]
        # One that does most to cover its own hits stays: it also guards places not yet sampled.
        alone = without < (0.3 if shares[place] > 1e-3 else 0.01) * mixed
        if (mass * alone).sum() > 0.2 * shares[place]:
            continue
        after = (drawn.sum() - drawn[place]) * (mass / np.maximum(without, 1e-300)).sum()
        if after < square * (1.15 if place == len(mixture.normals) else 1.002):  # steps cost more
            shares[place], drawn[place], mixed, square = 0, 0, without, after
    return _likeliest(shares, densities, mass)


def _likeliest(shares: np.ndarray, densities: np.ndarray, mass: np.ndarray) -> np.ndarray:
    for _ in range(4):
        mixed = np.einsum("k,kn->n", shares, densities)
        shares = shares * np.einsum("kn,n->k", densities, mass / np.maximum(mixed, 1e-300))
    return shares
