"""Whether a query is worth a search, judged from the pilot that all methods share."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ppl.plugin import DEFAULT_WITHIN, WORK_PER_SECOND, ModelError, Problem, Statistic
from ppl_plugins.importance.influence import influence, tail_of, unevenness
from ppl_plugins.importance.widening import widened

HANDLING = 300
"""The work of NumPy on one coordinate of one point of a search, in additions."""

_NORMAL = 60  # additions
_LOOK = 2**14  # numbers
_FEWEST_HITS = 100
_CRITICAL = 2.0


class Need(NamedTuple):
    """A statistic that hangs on something rare, its usual value, and the plain samples it takes."""

    statistic: Statistic
    baseline: float
    samples: float


def rarity(problem: Problem) -> float:
    """The probability below which an event is rare. A query that names the method is keener."""
    return 0.2 if problem.query.methods else 0.025


def needs_of(problem: Problem) -> list[Need]:
    found = (_need(problem, statistic) for statistic in dict.fromkeys(problem.statistics))
    return [need for need in found if need is not None]


def sample_work(problem: Problem) -> float:
    """The pilot is handed its normals, and a run must also make them."""
    made = problem.space.dimension if problem.space.complete else 1
    return problem.pilot.work + _NORMAL * made


def search_work(problem: Problem) -> float:
    """What a search usually costs: two kernels to compile, and some 50,000 points."""
    each = problem.pilot.work + HANDLING * problem.space.dimension
    return 0.1 * WORK_PER_SECOND + 50_000 * each


def plain_work(problem: Problem, needs: list[Need]) -> float:
    """What plain sampling would cost. It is unbounded if it would end with hardly a hit."""
    samples, limit = max(need.samples for need in needs), problem.query.samples
    if limit is not None:
        precision = problem.query.within or DEFAULT_WITHIN
        hits = limit / samples * (_CRITICAL / precision) ** 2
        if hits < _FEWEST_HITS and (problem.query.within is None or problem.query.relative):
            return math.inf
        samples = limit if problem.query.within is None else min(samples, limit)
    return samples * sample_work(problem)


def _need(problem: Problem, statistic: Statistic) -> Need | None:
    values, count = problem.pilot.values, problem.pilot.z.shape[1]
    column = values[statistic.values[0].id]
    if statistic.condition is not None:
        column = column[values[statistic.condition.id] > 0]
    column = np.sort(column[np.isfinite(column)])
    seen = max(len(column), 0.1) / count
    if statistic.kind in ("Quantile", "CVaR"):
        sign, tail = tail_of(statistic)
        if tail * seen > rarity(problem):
            return None
        return Need(statistic, 0.0, _for_tail(problem, np.sort(sign * column), tail) / seen)
    usual = float(column[len(column) // 2]) if len(column) else 0.0
    plain = statistic.kind in ("E", "P") and statistic.condition is None
    baseline = usual if plain else 0.0
    if len(column) < 32:
        return Need(statistic, baseline, _samples(problem, 1.0, 1.0, unknown=True) / seen)
    unusual = np.count_nonzero(column != usual)
    if unusual > rarity(problem) * count:
        return _uneven(problem, statistic, baseline)
    mean, sd = column.mean(), column.std()
    if unusual == 0:
        sd = len(column) ** -0.5 / 10 if statistic.kind == "P" or usual == 0 else math.inf
        mean = usual or sd * sd
    if sd == math.inf:  # a constant so far: only a wider look can tell otherwise
        return _uneven(problem, statistic, baseline)
    if len(problem.query.statistics) > 1 or problem.query.formula.op != "parameter":
        mean = mean - usual or sd * sd  # as in `1 - P[survives]`
    return Need(statistic, baseline, _samples(problem, mean, sd) / seen)


def _uneven(problem: Problem, statistic: Statistic, baseline: float) -> Need | None:
    """A mean with a jackpot or a long tail, which only points beyond the pilot's can show."""
    dimension = problem.space.dimension
    if statistic.kind in ("P", "Corr") or not problem.space.complete:
        return None
    count = min(max(_LOOK // dimension, 256), problem.pilot.z.shape[1] // 2)
    z, weight = widened(np.random.default_rng(problem.seed), dimension, count)
    try:
        values = problem.survey.at(z)
    except ModelError:
        return None
    terms = influence(statistic, values, weight, baseline).terms
    spread, size = unevenness(terms, weight), (weight * terms).sum()
    least = 4 if problem.query.methods else 300  # that of a LogNormal(0, 2.4)
    # A mean that still gathers mass 12 standard deviations out probably does not exist.
    if not least < spread < np.inf or weight @ (terms * (abs(z).max(axis=0) > 12)) > size / 100:
        return None
    return Need(statistic, baseline, _samples(problem, abs(baseline) + size, size * spread**0.5))


def _for_tail(problem: Problem, rising: np.ndarray, tail: float) -> float:
    """The tail is taken as exponential beyond the pilot's greatest values."""
    top = rising[-33:]
    if len(top) < 33 or top[0] == top[-1]:
        return _samples(problem, 1.0, 1.0, unknown=True) / tail
    excess = float((top[1:] - top[0]).mean())
    level = top[0] + excess * math.log(32 / len(rising) / tail)
    return max(_samples(problem, level, excess), _FEWEST_HITS) / tail


def _samples(problem: Problem, mean: float, sd: float, unknown: bool = False) -> float:
    query = problem.query
    relative = query.within is None or query.relative or unknown
    half_width = (query.within or DEFAULT_WITHIN) * (abs(mean) if relative else 1.0)
    return min(_CRITICAL * sd / max(half_width, 1e-300), 1e150) ** 2
