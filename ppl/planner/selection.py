"""Choosing a query's methods: those that it names, or else the best bids."""

from __future__ import annotations

import dataclasses
import functools
import operator
from dataclasses import dataclass, field

from ppl.errors import ModelError
from ppl.graph.model import Options, Variable, variables_of
from ppl.graph.node import Node, Value
from ppl.planner.address import Address, Points, independent, uneven_streams
from ppl.planner.context import Context
from ppl.planner.lowering import Plan
from ppl.planner.methods import Method
from ppl.planner.offers import Decline, Guarantee
from ppl.planner.problem import Problem
from ppl.planner.registry import PluginError, blamed_on


@dataclass
class Selection:
    """The methods that run together, and why each method was or was not taken.

    `runner_up` has the next best bid for the points, in case the best turns out not to pay.
    """

    methods: list[tuple[str, Method]] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    runner_up: Selection | None = None

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.methods))

    @property
    def design(self) -> Method:
        """The method that supplies the points."""
        return next((method for _, method in self.methods if method.points), Method())

    @property
    def weighting(self) -> Method:
        return next((method for _, method in self.methods if method.weighted), Method())

    @property
    def controls(self) -> list[Node]:
        return [control for _, method in self.methods for control in method.controls]

    def clash(self, method: Method) -> str | None:
        for name, other in self.methods:
            if method.points and other.points:
                return f"`{name}` already decides where the samples fall"
            if method.weighted and other.weighted:
                return f"`{name}` already weights the samples"
        return None

    def plan(self, problem: Problem) -> Plan:
        methods = [method for _, method in self.methods]
        return Plan(
            problem.registry,
            functools.reduce(operator.or_, (m.requires for m in methods), Guarantee.NONE),
            functools.reduce(operator.or_, (m.prefers for m in methods), Guarantee.NONE),
            max((m.premium for m in methods if m.prefers), default=1),
            " with ".join(name for name, m in self.methods if m.requires | m.prefers),
            self.weighting.laws,
            uneven=uneven_streams(problem.scenarios[0].variables),
        )

    def trace(self, problem: Problem) -> tuple[Points, Value]:
        """The uniforms that the samplers get, and the log weight of a warp, if there is one."""
        points: Points = independent
        log_weight = None
        for name, method in self.methods:
            if method.points:
                points = functools.partial(_guarded, name, method.points)
        for name, method in self.methods:
            if method.warp:
                with blamed_on(name):
                    z, log_weight = method.warp(Context(problem.registry, points, Address(name)))
                points = (method.space or problem.space).points(z)
        return points, log_weight

    def log_weight(self, roots: list[Node]) -> Value:
        """The log weight for the replaced laws that `roots` depend on, if there are any."""
        weighting = self.weighting
        terms: dict[Variable, Node] = {}
        while weighting.laws:
            found = variables_of([*roots, *terms.values()])
            more = {v: weighting.log_weights[v] for v in found if v in weighting.laws}
            if len(more) == len(terms):
                break
            terms = more
        return sum(terms.values()) if terms else None


def _guarded(name: str, points: Points, address: Address) -> Value:
    with blamed_on(name):
        return points(address)


def select(problem: Problem) -> Selection:
    return _named(problem) if problem.query.methods else _automatic(problem)


def _ask(problem: Problem, name: str, options: Options | None) -> Method | Decline:
    answer = problem.registry.call("ppl_method", name, problem=problem, options=options)
    if answer is None:
        return Decline("runs only when named" if options is None else "it declined")
    if not isinstance(answer, Method | Decline):
        raise PluginError.of(name, f"returned a {type(answer).__name__}, not a Method or a Decline")
    return answer


def _named(problem: Problem) -> Selection:
    selection = Selection()
    for each in zip(*(query.methods for query in problem.queries), strict=True):
        proposals = tuple(pair for options in each for pair in options.proposals)
        options = dataclasses.replace(each[0], proposals=proposals)
        try:
            name = problem.registry.require("ppl_method", options.name)
            method = _ask(problem, name, options)
            if isinstance(method, Decline):
                raise ModelError(f"`{name}` cannot be used here: {method.reason}")
            if clash := selection.clash(method):
                raise ModelError(f"`{name}` cannot be added: {clash}", hint="keep one of the two")
        except ModelError as error:
            raise error.at(options.span) from error.__cause__
        selection.methods.append((name, method))
        selection.reasons[name] = "named in the query"
    return selection


def _automatic(problem: Problem) -> Selection:
    selection = Selection()
    bids: dict[str, Method] = {}
    for name in problem.registry.providers("ppl_method"):
        try:
            answer = _ask(problem, name, None)
        except PluginError as fault:
            answer = Decline(fault.message)
            selection.notes.append(f"{fault.message}, so it was passed over")
        if isinstance(answer, Method):
            bids[name] = answer
        selection.reasons[name] = answer.reason
    ranked = sorted(bids.items(), key=lambda pair: -pair[1].bid)
    for name, _ in ranked:
        if clash := selection.clash(bids[name]):
            selection.reasons[name] = f"outbid: {clash}"
        else:
            selection.methods.append((name, bids[name]))
    if len(ranked) > 1 and len(selection.methods) == 1 and ranked[1][1].points:
        note = f"`{ranked[0][0]}` gained too little here, so the run began again without it."
        selection.runner_up = Selection(ranked[1:2], notes=[*selection.notes, note])
    return selection
