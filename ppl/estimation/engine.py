"""Answering a model's queries: which share a kernel, and what is reported of each."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ppl.estimation.batch import QUESTIONS, Batch
from ppl.estimation.executors import Executor
from ppl.estimation.intervals.verdicts import Verdict
from ppl.estimation.questions.question import Question, Reading
from ppl.estimation.results import Result
from ppl.estimation.rounds import Rounds
from ppl.graph.model import Graph, Scenario
from ppl.planner.problem import Problem, problems
from ppl.planner.registry import Registry, blamed_on
from ppl.planner.selection import Selection, select

_INTERRUPTED = Verdict("not-converged", "The run was interrupted.")


def run(
    graph: Graph,
    registry: Registry,
    *,
    seed: int,
    samples: int | None = None,
    executor: Executor,
    progress: Callable[[str, float], None] | None = None,
) -> list[Result]:
    """A result for each query in each scenario. Ctrl-C ends the run with what is known by then."""
    results: dict[int, list[Result]] = {}
    positions = range(len(graph.scenarios[0].queries))
    try:
        with np.errstate(all="ignore"):
            for group in problems(graph, registry, seed, samples):
                for job in _jobs(list(group.values())):
                    places = [k for k, problem in group.items() if problem in job.problems]
                    try:
                        job.run(graph, executor, progress)
                    finally:
                        results.update(zip(places, job.results(), strict=False))
    except KeyboardInterrupt:
        pass
    return [result for k in positions for result in results.get(k) or _unrun(graph, k)]


@dataclasses.dataclass
class _Job:
    """Problems that one batch answers, and what choosing their methods took."""

    selection: Selection
    problems: list[Problem] = dataclasses.field(default_factory=list)
    evaluations: int = 0
    seconds: float = 0.0
    rounds: Rounds | None = None

    def run(
        self, graph: Graph, executor: Executor, progress: Callable[[str, float], None] | None
    ) -> None:
        start, label = time.perf_counter(), self.problems[0].query.label
        try:
            while True:
                rounds = self.rounds = Rounds(Batch(graph, self.problems, self.selection))
                rounds.run(executor, lambda share: progress(label, share) if progress else None)
                if not (rounds.open and self.selection.runner_up):
                    return
                self.evaluations += max(rounds.spent.values())
                self.selection = self.selection.runner_up
        finally:
            self.seconds += time.perf_counter() - start

    def results(self) -> Iterator[list[Result]]:
        for question in self.rounds.batch.questions if self.rounds else ():
            assert self.rounds
            readings = self.rounds.readings.get(question, ())
            pairs = zip(question.problem.scenarios, readings, strict=False)
            yield [self._result(self.rounds, question, *pair) for pair in pairs]

    def _result(
        self, rounds: Rounds, question: Question, scenario: Scenario, reading: Reading
    ) -> Result:
        query, verdict, batch = question.query, reading.verdict, rounds.batch
        if question in rounds.open and not (verdict and verdict.status != "no-hits"):
            verdict = _INTERRUPTED
        elif not verdict and query.within and reading.shortfall > 1:
            note = (
                f"At the sample limit the interval was {reading.shortfall - 1:,.0%} wider than"
                " asked. Raise the limit with `samples`, or loosen `within`."
            )
            verdict = Verdict("not-converged", note)
        choices = {v: batch.plan.choices[v] for v in scenario.variables if v in batch.plan.choices}
        samplers = {}
        for variable, choice in choices.items():
            entry: dict[str, Any] = {"name": choice.name}
            if plugin := batch.plan.registry.plugins.get(choice.name):
                entry |= {"package": plugin.package, "version": plugin.version}
            if (acceptance := batch.acceptance(variable, rounds.tally)) is not None:
                entry["acceptance"] = acceptance
            with blamed_on(choice.name):
                samplers[variable.name] = entry | dict(choice.offer.details())
        notes = [
            *([verdict.note] if verdict else []),
            *query.notes,
            *reading.notes,
            *(f"`{v.name}`: {choice.note}." for v, choice in choices.items() if choice.note),
            *self.selection.notes,
            *(note for _, method in self.selection.methods for note in method.notes),
        ]
        return question.result(
            kind=query.kind,
            label=query.label,
            scenario=scenario.name,
            status=verdict.status if verdict else "ok",
            confidence=query.confidence,
            samples=self.evaluations + rounds.spent[question],
            seconds=self.seconds,
            method=self.selection.names,
            gain=reading.gain,
            samplers=samplers,
            notes=list(dict.fromkeys(notes)),
            **reading.fields,
        )


def _jobs(group: list[Problem]) -> Iterator[_Job]:
    """Methods that were fitted to one problem run alone. The rest can share a pass."""
    shared: dict[tuple[str, ...], _Job] = {}
    for problem in group:
        start, before = time.perf_counter(), problem.space.evaluations
        selection = select(problem)
        job = _Job(selection)
        private = any(m.weighted or m.controls or m.fitted for _, m in selection.methods)
        if not private:
            job = shared.setdefault(tuple(selection.names), job)
        job.problems.append(problem)
        own = selection.weighting.space
        job.evaluations += problem.space.evaluations - before + (own.evaluations if own else 0)
        job.seconds += time.perf_counter() - start
        if private:
            yield job
    yield from shared.values()


def _unrun(graph: Graph, position: int) -> list[Result]:
    query = graph.scenarios[0].queries[position]
    kind = QUESTIONS[query.kind]
    return [
        kind.result(
            kind=query.kind,
            label=query.label,
            scenario=scenario.name,
            status=_INTERRUPTED.status,
            confidence=query.confidence,
            samples=0,
            seconds=0.0,
            method=[],
            gain=None,
            samplers={},
            notes=[_INTERRUPTED.note],
            **kind.blank(),
        )
        for scenario in graph.scenarios
    ]
