"""Bare `importance`: explore, fit a proposal, and audit it with a second exploration."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from ppl.plugin import DEFAULT_WITHIN, Decline, Guarantee, Method, Problem
from ppl_plugins.importance import steps, tracing
from ppl_plugins.importance.audit import Audit
from ppl_plugins.importance.bidding import Need
from ppl_plugins.importance.exploring import Explorer, Findings
from ppl_plugins.importance.fitting import Sample, blend, refitted
from ppl_plugins.importance.influence import unevenness
from ppl_plugins.importance.mixture import Mixture
from ppl_plugins.importance.normals import Normal
from ppl_plugins.importance.regions import regions_of
from ppl_plugins.importance.terrain import Terrain, goals_of
from ppl_plugins.importance.widening import widened

_REACHES = (32, 256, 1024)
"""How many passes of a loop of random length get coordinates, in successive searches."""
_ATTEMPTS = 3
_ROUNDS = 8


def search(problem: Problem, needs: Sequence[Need], budget: float, named: bool) -> Method | Decline:
    """If the query has not `named` the method, it is offered only when vouched for, and better."""
    goals, evaluations = goals_of(problem, needs), 0
    rng = np.random.default_rng([problem.seed % 2**64, 1])
    with np.errstate(all="ignore"):
        for reach in _REACHES:
            terrain = Terrain(problem, goals, reach, budget)
            terrain.space.evaluations = evaluations
            last = reach == _REACHES[-1] or terrain.dimension > 1024
            if last or not terrain.is_noisy(rng.standard_normal((terrain.dimension, 512))):
                audit = _Search(problem, needs, terrain, rng).run()
                if last or audit is None or not audit.noisy:
                    break
            evaluations = terrain.space.evaluations
        if audit is None:
            return Decline("its search found nothing that plain sampling would miss")
        gain = _gain(problem, audit)
        if not named and (why := _first_doubt(problem, audit)):
            return Decline(why)
        if not named and gain < 2:
            return Decline("its search found no proposal much better than plain sampling")
        return Method(
            bid=gain,
            reason=f"its search found a proposal about {gain:.2g} times as efficient",
            prefers=Guarantee.INVERSION,
            warp=functools.partial(tracing.warp, audit.proposal),
            space=terrain.space,
            baselines={need.statistic: need.baseline for need in needs if need.baseline},
            max_weight=1 / audit.proposal.shares[0],
            negligible=_negligible(audit.own),
            doubt=audit.doubt,
            regions=regions_of(problem, terrain, audit, rng),
        )


class _Search:
    def __init__(
        self, problem: Problem, needs: Sequence[Need], terrain: Terrain, rng: np.random.Generator
    ) -> None:
        self.problem, self.needs, self.terrain, self.rng = problem, needs, terrain, rng
        self.explorer = Explorer(terrain, rng)
        self.standard = Normal.at(np.zeros(terrain.dimension))
        self.blocks = list(terrain.space.coordinates.blocks.values())
        self.nominal = 0.1 if len(needs) == len(set(problem.statistics)) else 0.5

    def run(self) -> Audit | None:
        terrain, audit = self.terrain, None
        findings = self._explore()
        for _ in range(_ATTEMPTS):
            refined = self._refine(self._mixture(findings))
            if refined is None:
                break
            proposal, own = refined
            terrain.budget = (
                max(terrain.budget, 1.7 * terrain.spent) if not audit else terrain.budget
            )
            findings = self._explore()
            held_out = self._sample(self._mixture(findings))[0]
            hits = own.z[:, self._resampled(own.mass, 512)]
            weights = proposal.densities(held_out.z)[1]
            audit = Audit(proposal, own, held_out, weights, terrain.is_noisy(hits))
            if audit.noisy or terrain.exhausted or not _first_doubt(self.problem, audit):
                break
            findings.normals += proposal.normals[1:]
            findings.points += [hits, held_out.z[:, self._resampled(held_out.mass, 512)]]
        return audit

    def _explore(self) -> Findings:
        findings, terrain = self.explorer.explore(), self.terrain
        if any(need.statistic.kind not in ("P", "Quantile") for need in self.needs):
            # A mean's mass lies wherever its values are large, which no margin describes.
            count = int(np.clip(2**19 // terrain.dimension, 1024, 8192))
            wide = Sample.at(terrain, self.needs, *widened(self.rng, terrain.dimension, count))
            if wide.mass.any():
                findings.add_points(wide.z[:, self._resampled(np.sqrt(wide.mass), 768)], most=12)
        return findings

    def _mixture(self, findings: Findings) -> Mixture:
        tilt, weights = None, [1.0] * len(findings.normals)
        if findings.points and self.terrain.dimension > 3:
            points = np.hstack(findings.points)
            count = points.shape[1]
            tilt = steps.fit(points, np.full(count, 1 / count), count / 16, self.blocks)
            weights += [max(len(weights) / 3, 1.0)] if tilt else []
        return blend(self.standard, findings.normals, tilt, weights, self.nominal)

    def _refine(self, mixture: Mixture) -> tuple[Mixture, Sample] | None:
        """Refits until that stops paying. The first mixture has had no fit, so is not a result."""
        best: tuple[Mixture, Sample] | None = None
        idle = 0
        for fits in range(_ROUNDS):
            sample, densities = self._sample(mixture)
            if not sample.mass.any():
                break
            if fits:
                before = best[1].unevenness if best else math.inf
                # A lost region also lowers the variance, so an earlier fit is kept only if far better.
                best = (mixture, sample) if sample.unevenness < 2 * before else best
                settled = sample.mass.max() < 0.02
                idle = idle + 1 if sample.unevenness > 0.7 * before else 0
                cheap = sample.unevenness < 8 or self.terrain.exhausted
                if (
                    (settled and (cheap or idle))
                    or idle > 2
                    or (fits > 1 and self.terrain.exhausted)
                ):
                    break
            mixture = refitted(mixture, sample, densities, self.blocks, self.nominal)
        return best

    def _sample(self, mixture: Mixture) -> tuple[Sample, np.ndarray]:
        dimension = self.terrain.dimension
        count = max(3072, 48 * len(mixture.shares), min(64 * dimension, 2**21 // dimension))
        z = mixture.draw(self.rng, count)
        densities, weight = mixture.densities(z)
        return Sample.at(self.terrain, self.needs, z, weight / z.shape[1]), densities

    def _resampled(self, mass: np.ndarray, count: int) -> np.ndarray:
        return np.searchsorted(np.cumsum(mass), self.rng.random(count) * mass.sum())


def _first_doubt(problem: Problem, audit: Audit) -> str | None:
    """The audit's verdict at about the precision that the run will reach."""
    query = problem.query
    relative = query.within is not None and query.relative
    precision = min(query.within or 0, 0.01) if relative else 2 * DEFAULT_WITHIN
    doubts = (audit.doubt(s, precision * (audit.size(s) or 1)) for s in audit.own.terms)
    return next((doubt for doubt in doubts if doubt), None)


def _gain(problem: Problem, audit: Audit) -> float:
    own, work = audit.own, problem.pilot.work
    plain = max(unevenness(terms, own.weight) for terms in own.terms.values() if terms.any())
    return min(plain, 1e300) / own.unevenness * work / (work + tracing.work(audit.proposal))


def _negligible(sample: Sample) -> float:
    """A weight like the hits' own, unless undefined samples are a visible part of the result."""
    undefined = np.isnan(list(sample.values.values())).any(axis=0)
    probability = 1 / unevenness(sample.target, sample.weight)
    return 0.0 if sample.weight @ undefined > 1e-4 * probability else min(10 * probability, 1e-3)
