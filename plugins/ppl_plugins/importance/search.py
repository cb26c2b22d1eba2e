"""Bare `importance`: explore, fit a proposal, and audit it with a second exploration."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from ppl.plugin import DEFAULT_WITHIN, Decline, Guarantee, Method, Problem
from ppl_plugins.importance.audit import Audit
from ppl_plugins.importance.bidding import Need, sample_work
from ppl_plugins.importance.exploration.explorer import Explorer
from ppl_plugins.importance.exploration.sample import Sample
from ppl_plugins.importance.exploration.terrain import Terrain, goals_of
from ppl_plugins.importance.fitting import Fitter
from ppl_plugins.importance.influence import unevenness
from ppl_plugins.importance.proposal import tracing
from ppl_plugins.importance.regions import regions_of

_REACHES = (32, 96, 192, 512)
"""How many passes of a loop of random length get coordinates, in successive searches."""
_ATTEMPTS = 3


def search(
    problem: Problem, needs: Sequence[Need], budget: float, optional: bool
) -> Method | Decline:
    """If plain sampling is an `optional` way to the answer, only a sound, better one is offered."""
    rng = np.random.default_rng([problem.seed % 2**64, 1])
    with np.errstate(all="ignore"):
        terrain, audit = _far_enough(problem, needs, budget, rng)
        if audit is None:
            return Decline("its search found nothing that plain sampling would miss")
        gain = _gain(problem, audit)
        if optional and (why := _first_doubt(problem, audit)):
            return Decline(why)
        if gain < 2 and not problem.query.methods:
            return Decline("its search found no proposal much better than plain sampling")
        regions, notes = regions_of(terrain, audit, rng)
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
            regions=regions,
            notes=notes,
        )


def _far_enough(
    problem: Problem, needs: Sequence[Need], budget: float, rng: np.random.Generator
) -> tuple[Terrain, Audit | None]:
    """Searches spaces that reach ever further into loops, until no other draws matter."""
    goals, evaluations, dimension = goals_of(problem, needs), 0, 0
    for reach in _REACHES:
        terrain = Terrain(problem, goals, reach, budget, evaluations)
        last = reach == _REACHES[-1] or not dimension < terrain.dimension <= 512
        if last or not terrain.is_noisy(rng.standard_normal((terrain.dimension, 512))):
            audit = _audited(problem, needs, terrain, rng)
            if last or audit is None or not audit.noisy:
                break
        evaluations, dimension = terrain.space.evaluations, terrain.dimension
    return terrain, audit


def _audited(
    problem: Problem, needs: Sequence[Need], terrain: Terrain, rng: np.random.Generator
) -> Audit | None:
    """What an audit finds is added to the proposal, which then faces a new one."""
    nominal = 0.1 if len(needs) == len(set(problem.statistics)) else 0.5
    explorer, fitter = Explorer(terrain, needs, rng), Fitter(terrain, needs, nominal, rng)
    findings, audit = explorer.explore(), None
    for _ in range(_ATTEMPTS):
        refined = fitter.refine(fitter.first(findings))
        if refined is None:
            break
        proposal, own = refined
        terrain.set_levels(own.values, own.weight)
        exhausted = terrain.exhausted
        terrain.budget = max(terrain.budget, 1.5 * terrain.spent)  # an audit is never skipped
        findings = explorer.explore()
        held_out = fitter.sample(fitter.first(findings), len(own.weight) / 2)[0]
        hits = own.resampled(rng, 512)
        weights = proposal.densities(held_out.z)[1]
        audit = Audit(proposal, own, held_out, weights, terrain.is_noisy(hits))
        if audit.noisy or exhausted or not _first_doubt(problem, audit):
            break
        findings.normals += proposal.normals[1:]
        findings.points += [hits, held_out.resampled(rng, 512)]
    return audit


def _first_doubt(problem: Problem, audit: Audit) -> str | None:
    """The audit's verdict at about the precision that the run will reach."""
    query = problem.query
    relative = query.within is not None and query.relative
    precision = min(query.within or 0, 0.01) if relative else 2 * DEFAULT_WITHIN
    doubts = (audit.doubt(s, precision * (audit.size(s) or 1)) for s in audit.own.terms)
    return next((doubt for doubt in doubts if doubt), None)


def _gain(problem: Problem, audit: Audit) -> float:
    own, work = audit.own, sample_work(problem)
    plain = [unevenness(terms, own.weight) for terms in own.terms.values()]
    return min(max(plain), 1e300) / own.unevenness * work / (work + tracing.work(audit.proposal))


def _negligible(sample: Sample) -> float:
    """A weight like the hits' own, unless undefined samples are a visible part of the result."""
    undefined = np.isnan(list(sample.values.values())).any(axis=0)
    probability = 1 / unevenness(sample.target, sample.weight)
    visible = (sample.weight * undefined).sum() > 1e-4 * probability
    return 0.0 if visible else min(10 * probability, 1e-3)
