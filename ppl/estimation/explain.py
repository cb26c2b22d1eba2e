"""The plan for each query, with its reasons, short of the final run."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ppl.estimation.batch import Batch
from ppl.graph.model import Graph, Variable
from ppl.graph.node import Node
from ppl.planner.choice import Choice
from ppl.planner.lowering import Plan
from ppl.planner.problem import problems, roots_of
from ppl.planner.registry import Registry
from ppl.planner.selection import Selection, select


@dataclass(frozen=True)
class Explanation:
    """`label` is None for a model with no query, whose variables are explained all the same."""

    label: str | None
    methods: list[str]
    method_reasons: dict[str, str]
    choices: dict[Variable, Choice]
    roots: list[Node]


def explain(graph: Graph, registry: Registry, *, seed: int) -> list[Explanation]:
    base = graph.scenarios[0]

    def choices(plan: Plan, roots: list[Node]) -> dict[Variable, Choice]:
        plan.lower(roots)
        return {v: plan.choices[v] for v in base.variables if v in plan.choices}

    found = {}
    with np.errstate(all="ignore"):
        if not base.queries:
            roots = list(base.draws.values())
            return [Explanation(None, [], {}, choices(Plan(registry), roots), roots)]
        for group in problems(graph, registry, seed):
            for k, problem in group.items():
                selection, roots = select(problem), roots_of(problem.query.statistics)
                chosen = choices(selection.plan(problem), roots)
                label = problem.query.label
                found[k] = Explanation(label, selection.names, selection.reasons, chosen, roots)
    return [found[k] for k in sorted(found)]


def check(graph: Graph, registry: Registry) -> None:
    """Raises the errors that planning finds, with nothing sampled."""
    with np.errstate(all="ignore"):
        for scenario in graph.scenarios:
            Plan(registry).lower(list(scenario.draws.values()))
        for group in problems(graph, registry, seed=0):
            for problem in (replace(problem, rehearsal=True) for problem in group.values()):
                Batch(graph, [problem], select(problem) if problem.query.methods else Selection())
