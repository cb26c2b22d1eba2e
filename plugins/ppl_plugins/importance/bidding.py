"""Whether a query is worth a search, judged from the pilot that all methods share."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ppl.plugin import (
    DEFAULT_WITHIN,
    WORK_PER_SECOND,
    ModelError,
    Problem,
    Statistic,
    bounds,
)
from ppl_plugins.importance.influence import influence, tail_of, unevenness, widened

HANDLING = 500
"""The work of NumPy on one coordinate of one point of a search, in additions."""

_NORMAL = 60  # additions
_LOOK = 2**14  # numbers
_FEWEST_HITS = 500
_CRITICAL = 2.0


class Need(NamedTuple):
    """A statistic that hangs on something rare, and the value that it usually averages.

    Plain sampling would meet the rare thing with about this `chance`, and take this many `samples`.
    """

    statistic: Statistic
    baseline: float
    chance: float
    samples: float


def rarity(problem: Problem) -> float:
    """The probability below which an event is rare. A query that names the method is keener."""
    return 0.2 if problem.query.methods else 0.025


def needs_of(problem: Problem) -> list[Need]:
    found = (_need(problem, statistic) for statistic in dict.fromkeys(problem.statistics))
    return [need for need in found if need is not None and not _is_settled(need.statistic)]


def sample_work(problem: Problem) -> float:
    """The pilot is handed its normals, and a run must also make them."""
    made = problem.space.dimension if problem.space.complete else 1
    return problem.pilot.work + _NORMAL * made


def search_work(problem: Problem) -> float:
    """What a search usually costs, as measured: mostly compiling, until NumPy's part takes over."""
    dimension, work = problem.space.dimension, problem.pilot.work
    if not problem.space.complete:  # a long loop needs more coordinates than the pilot gave it
        dimension = max(dimension, int(work / 30))
    return (0.12 + 0.005 * min(dimension, 400)) * WORK_PER_SECOND + 100_000 * work


def plain_work(problem: Problem, needs: list[Need]) -> float:
    """What plain sampling would cost. It is unbounded if the query's `samples` are too few."""
    samples, limit = max(need.samples for need in needs), problem.query.samples
    if limit is not None and problem.query.within is None:
        hits = limit * min(need.chance for need in needs)
        samples = limit if hits >= _FEWEST_HITS else math.inf
    elif limit is not None and samples > limit:
        samples = math.inf
    return samples * sample_work(problem)


def _need(problem: Problem, statistic: Statistic) -> Need | None:
    values, count = problem.pilot.values, problem.pilot.z.shape[1]
    column = values[statistic.values[0].id]
    if statistic.condition is not None:
        column = column[values[statistic.condition.id] > 0]
    column = np.sort(column[np.isfinite(column)])
    seen = max(len(column), 1e-6) / count
    if statistic.kind in ("Quantile", "CVaR"):
        sign, tail = tail_of(statistic)
        samples = _for_tail(problem, np.sort(sign * column), tail) / seen
        return Need(statistic, 0.0, tail * seen, samples) if tail * seen < rarity(problem) else None
    if len(column) < 32 and statistic.condition is not None:
        return Need(statistic, 0.0, seen, _samples(problem, 1.0, 1.0) / seen)
    if len(column) < 32:
        return None
    usual = float(column[len(column) // 2])
    baseline = usual if statistic.kind in ("E", "P") and statistic.condition is None else 0.0
    unusual = int(np.count_nonzero(column != usual))
    if unusual > rarity(problem) * count:
        return _uneven(problem, statistic, baseline)
    # In a formula such as `1 - P[survives]`, the precision asked for may be that of the rare part.
    alone = problem.query.formula.op == "parameter"
    if unusual:
        samples = _samples(problem, column.mean() - (0 if alone else usual), column.std())
    elif statistic.kind == "P" and usual and alone:  # no miss in n samples bounds it by 3 / n
        samples = 3 / (problem.query.within or DEFAULT_WITHIN)
    else:  # with no hit there is no answer, however loose the precision
        samples = math.inf
    return Need(statistic, baseline, unusual / count, samples / seen)


def _is_settled(statistic: Statistic) -> bool:
    """Whether the value is provably constant, or the condition false: there is nothing to find."""
    low, high = bounds(statistic.values[0])
    return low == high or (statistic.condition is not None and bounds(statistic.condition)[1] == 0)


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
    least = 4 if problem.query.methods else 300  # a LogNormal(0, 1.2), and a LogNormal(0, 2.4)
    # With no variance, as squares that still gather far out suggest, no method gives an interval.
    far = unevenness(terms, weight, abs(z).max(axis=0) > 18)
    if not (least < spread < np.inf and far < spread / 100):
        return None
    samples = _samples(problem, abs(baseline) + size, size * spread**0.5)
    return Need(statistic, baseline, 1 / spread, samples)


def _for_tail(problem: Problem, rising: np.ndarray, tail: float) -> float:
    """The tail is taken as exponential beyond the pilot's greatest values."""
    top = rising[-33:]
    if len(top) < 33 or top[0] == top[-1]:
        return _samples(problem, 1.0, 1.0) / tail
    excess = float((top[1:] - top[0]).mean())
    level = top[0] + excess * math.log(32 / len(rising) / tail)
    return max(_samples(problem, level, excess), _FEWEST_HITS) / tail


def _samples(problem: Problem, mean: float, sd: float) -> float:
    return min(_CRITICAL * sd / max(problem.tolerance(mean), 1e-300), 1e150) ** 2
