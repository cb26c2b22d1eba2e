"""`importance(x ~ g)`: draw x from g, and weight each sample by f(x) / g(x)."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ppl.plugin import (
    Draw,
    Law,
    Method,
    ModelError,
    Node,
    Problem,
    Statistic,
    Variable,
    number,
    roots_of,
)
from ppl_plugins.importance.influence import TOLERATED, influence, widened

_SEARCH = "`importance` with no proposals finds one that fits any model"

_NUMBERS = 2**20


def from_proposals(problem: Problem, proposals: Sequence[tuple[Variable, Law]]) -> Method:
    laws: dict[Variable, Law] = {}
    for variable, proposal in proposals:
        _check(problem, variable, proposal)
        laws.setdefault(variable, proposal)
    for options in problem.query.methods:
        _refuse_repeats([variable for variable, _ in options.proposals])
    return Method(
        reason="draws from the named proposals",
        laws=laws,
        log_weights={v: _log_weight(problem.draw(v), v, law) for v, law in laws.items()},
        negligible=float(np.finfo(float).tiny),
        doubt=_support_doubt(problem, laws),
    )


def _log_weight(x: Node, variable: Variable, proposal: Law) -> Node:
    own = variable.law.logpdf(x)
    # A draw can round to an end of both supports, where each density is zero or infinite.
    return variable.total(np.where(np.isinf(own), -np.inf, own - proposal.logpdf(x)))


def _refuse_repeats(variables: Sequence[Variable]) -> None:
    for variable in variables:
        if variables.count(variable) > 1:
            raise ModelError(f"`{variable.name}` has two proposals", hint="keep one of them")


def _check(problem: Problem, variable: Variable, proposal: Law) -> None:
    name, law = f"`{variable.name}`", variable.law
    if law.size is not None:
        raise ModelError(f"{name} is drawn jointly, so it cannot take a proposal", hint=_SEARCH)
    if Draw.of(problem.draw(variable)).source is not None:
        raise ModelError(f"{name} is coupled, so it cannot take a proposal", hint=_SEARCH)
    if proposal.size is not None:
        raise ModelError(f"{name} is one number, and its proposal {proposal} is several")
    for one in (law, proposal):
        if not (one.discrete or one.continuous):
            message = f"{one} has both atoms and a density, so the weight of {name} is not defined"
            raise ModelError(message, hint=_SEARCH)
    if law.discrete != proposal.discrete:
        own, other = ("discrete", "continuous")[:: 1 if law.discrete else -1]
        raise ModelError(
            f"{name} is {own}, and its proposal {proposal} is {other}",
            hint=f"use a {own} proposal, such as {law.family.name} with other parameters",
        )


def _support_doubt(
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
