"""Importance sampling: from the proposals that a query names, or from one found by search."""

from __future__ import annotations

from ppl.plugin import Decline, Method, ModelError, Options, Problem

_USAGE = "write `importance` alone, or name proposals: `importance(z ~ Normal(4, 1))`"


def ppl_method(problem: Problem, options: Options | None) -> Method | Decline:
    if options and (options.args or options.kwargs):
        raise ModelError("`importance` takes only proposals", hint=_USAGE)
    if options and options.proposals:
        from ppl_plugins.importance.named import from_proposals

        return from_proposals(problem, options.proposals)
    return Decline("no proposal is named")
