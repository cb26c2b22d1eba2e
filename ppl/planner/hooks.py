"""The three hooks. A plugin is a module that defines one or more functions with these names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from ppl.distributions import Family, Law
    from ppl.graph.model import Options
    from ppl.planner.methods import Method
    from ppl.planner.offers import Decline, Offer
    from ppl.planner.problem import Problem

hookspec = pluggy.HookspecMarker("ppl")


@hookspec
def ppl_families() -> Iterable[Family]:
    """The families that the plugin adds to the language."""
    raise NotImplementedError


@hookspec
def ppl_sampler(law: Law, options: Options | None) -> Offer | Decline | None:
    """An offer to draw `law`. `options` is None unless `via` names this plugin."""
    raise NotImplementedError


@hookspec
def ppl_method(problem: Problem, options: Options | None) -> Method | Decline | None:
    """A way to answer `problem`. `options` is None when the query names no method."""
    raise NotImplementedError
