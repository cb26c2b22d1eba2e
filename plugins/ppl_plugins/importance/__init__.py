"""Importance sampling: from the proposals that a query names, or from one found by search.

This module is imported at every start, so the others are imported only when they are needed.
"""

from __future__ import annotations

from ppl.plugin import WORK_PER_SECOND, Decline, Method, ModelError, Options, Problem

_USAGE = "write `importance` alone, or name proposals: `importance(z ~ Normal(4, 1))`"
_WORTH = 2
"""Plain sampling must cost this many searches, so that a fruitless one adds at most half."""
_PATIENCE = 100
"""Past this many seconds of plain sampling, even an answer with a warning tells the user more."""


def ppl_method(problem: Problem, options: Options | None) -> Method | Decline:
    if options and (options.args or options.kwargs):
        raise ModelError("`importance` takes only proposals", hint=_USAGE)
    if options and options.proposals:
        from ppl_plugins.importance.named import from_proposals

        return from_proposals(problem, options.proposals)
    if options is None:
        return _bid(problem)
    if problem.rehearsal:
        return Method()
    found = _searched(problem, named=True)
    if isinstance(found, Decline):
        return Method(reason=found.reason, notes=(f"no proposal was used: {found.reason}",))
    return found


def _bid(problem: Problem) -> Method | Decline:
    if problem.query.kind != "estimate":
        return Decline(f"`{problem.query.kind}` needs the whole distribution, not one part of it")
    return _searched(problem, named=False)


def _searched(problem: Problem, named: bool) -> Method | Decline:
    from ppl_plugins.importance.bidding import needs_of, plain_work, search_work

    needs = needs_of(problem) if problem.variables else []
    if not needs:
        return Decline("nothing in the query is rare")
    usual, plain = search_work(problem), plain_work(problem, needs)
    if not named and plain < _WORTH * usual:
        return Decline("plain sampling would take little longer than a search")
    budget = max(2 * WORK_PER_SECOND, 4 * usual)
    from ppl_plugins.importance.search import search

    if named or plain > _PATIENCE * WORK_PER_SECOND:
        return search(problem, needs, budget, optional=False)
    return search(problem, needs, min(budget, plain / _WORTH), optional=True)
