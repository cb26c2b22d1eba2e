"""`importance(x ~ g)`: draw x from g, and weight each sample by f(x) / g(x)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl.plugin import Draw, Law, Method, ModelError, Node, Problem, Variable
from ppl_plugins.importance.support import support_doubt

_SEARCH = "`importance` with no proposals finds one that fits any model"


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
        doubt=support_doubt(problem, laws),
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
