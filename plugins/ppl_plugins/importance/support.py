"""What a named proposal can never draw, and whether that matters."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping

import numpy as np

from ppl.plugin import Law, Node, Problem, Statistic, Variable, number, roots_of
from ppl_plugins.importance.influence import TOLERATED, influence
from ppl_plugins.importance.widening import widened

_NUMBERS = 2**20


def support_doubt(
    problem: Problem, laws: Mapping[Variable, Law]
) -> Callable[[Statistic, float], str | None] | None:
    """Compares an interval with the part of its statistic that lies where no proposal goes."""
    suspects = [variable for variable, law in laws.items() if not _covers(law, variable.law)]
    if not suspects:
        return None

    @functools.cache
    def losses() -> dict[Statistic, np.ndarray]:
        roots = roots_of(problem.statistics)
        misses = [_misses(problem.draw(v), v, laws[v]) for v in suspects]
        function, dimension = problem.space.function([*roots, *misses]), problem.space.dimension
        count = min(_NUMBERS // dimension, 2**17)
        z, weight = widened(np.random.default_rng(problem.seed), dimension, count)
        rows = function(z)
        values = dict(zip((root.id for root in roots), rows, strict=False))
        missed = rows[len(roots) :] > 0
        return {
            s: missed @ (weight * influence(s, values, weight).terms) for s in problem.statistics
        }

    def doubt(statistic: Statistic, half_width: float) -> str | None:
        lost = losses()[statistic]
        if lost.sum() <= TOLERATED * half_width:
            return None
        variable = suspects[int(lost.argmax())]
        return (
            f"the proposal {laws[variable]} never draws some values that `{variable.name}` takes, "
            f"and they are worth about {lost.sum():.2g}; use a proposal that covers them"
        )

    return doubt


def _misses(x: Node, variable: Variable, proposal: Law) -> Node:
    return variable.total(np.where(proposal.logpdf(x) == -np.inf, 1.0, 0.0))


def _covers(proposal: Law, law: Law) -> bool:
    """Whether the proposal is sure to reach every value. Lists and formulas can leave holes."""
    plain = all(isinstance(value, float | Node) for value in proposal.parameters.values())
    if not (plain and proposal.continuous):
        return False
    ends = np.array([number(end) for end in (*proposal.support, *law.support)], dtype=float)
    return bool(ends[0] <= ends[2] and ends[3] <= ends[1])
