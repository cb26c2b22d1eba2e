"""Queries that share one kernel: building it, and running it for a pilot, blocks and probes."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ppl.backend import load
from ppl.backend.program import Block, Output
from ppl.errors import ModelError
from ppl.estimation.executors import Runner
from ppl.estimation.intervals.probes import Probes, probe
from ppl.estimation.intervals.tracker import Bench
from ppl.estimation.questions.describe import DescribeQuestion
from ppl.estimation.questions.estimate import EstimateQuestion
from ppl.estimation.questions.question import Question
from ppl.estimation.questions.sensitivity import SensitivityQuestion
from ppl.estimation.schedule import Sweep
from ppl.estimation.tally import Tally
from ppl.estimation.undefined import explain_undefined
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.model import Graph, Variable
from ppl.graph.node import Node, Value
from ppl.planner.address import stable_hash
from ppl.planner.lowering import attempts
from ppl.planner.methods import REPLICATE_BITS
from ppl.planner.problem import WORK_PER_SECOND, Problem, Survey
from ppl.planner.selection import Selection
from ppl.planner.space import Space
from ppl.planner.tabulation import tabulated

QUESTIONS: dict[str, type[Question]] = {
    "estimate": EstimateQuestion,
    "describe": DescribeQuestion,
    "sensitivity": SensitivityQuestion,
}


class Batch:
    def __init__(self, graph: Graph, problems: Sequence[Problem], selection: Selection) -> None:
        self.graph, self.problem, self.selection = graph, problems[0], selection
        self.plan = selection.plan(self.problem)
        self._points, log_weight = selection.trace(self.problem)
        self.bench = Bench(selection, log_weight)
        kind = QUESTIONS[self.problem.query.kind]
        self._copies = kind.copies
        self.questions = [kind(problem, self.bench, self.lower) for problem in problems]
        self.trackers = [tracker for question in self.questions for tracker in question.trackers]
        self._attempts = {v: self._count_attempts(v) for v in self.problem.variables if v.via}
        faster = list if self.problem.rehearsal else tabulated
        query = self.problem.query
        samples = query.samples or (math.inf if query.within else 0)
        self.program = self.bench.sinks.program(lambda roots: faster(self.lower(roots)), samples)

    def lower(
        self, roots: Sequence[Node], copy: Callable[[Variable], Value] = lambda _: 0
    ) -> list[Node]:
        return self.plan.lower(roots, self._points, copy, self._copies)

    def _count_attempts(self, variable: Variable) -> tuple[int, int] | None:
        if variable.law.size is not None:
            return None
        made = attempts(self.problem.draw(variable))
        rows = self.bench.sinks.sum
        return rows(variable.total(made)), rows(variable.total(made > 0))

    def acceptance(self, variable: Variable, tally: Tally) -> float | None:
        """The share of a forced sampler's attempts that it kept."""
        rows = self._attempts.get(variable)
        made, kept = tally.sums.sum(0)[list(rows)] if rows else (0, 0)
        return float(kept / made) if made > 0 else None

    def _block(self, purpose: str, replicate: int, start: int, count: int) -> Block:
        place = {"replicate": replicate, "start": start, "count": count}
        arguments = {
            **self.bench.arguments,
            **place,
            "seed": stable_hash(self.problem.seed, purpose),
        }
        return Block(
            (replicate << REPLICATE_BITS) + start, count, arguments, keep=purpose == "pilot"
        )

    def _checked(self, block: Block, output: Output) -> Output:
        if output.undefined is not None:
            raise self._undefined(block, output.undefined)
        return output

    def _undefined(self, block: Block, sample: int) -> ModelError:
        roots = [node for tracker in self.trackers for node in tracker.reached]
        return explain_undefined(
            self.graph, roots, self.lower, block, sample, self.problem.query.span
        )

    def extend(self, tally: Tally, runner: Runner, sweeps: Iterator[Sweep]) -> Iterator[Tally]:
        """A new tally after each sweep, with all replicates equally far along."""
        ahead, behind = itertools.tee(sweeps)
        final = functools.partial(self._block, "final")
        outputs = runner(final(*place) for sweep in ahead for place in sweep)
        for sweep in behind:
            tally = tally.copy()
            for place, output in zip(sweep, outputs, strict=False):
                if output.undefined is not None:
                    raise self._undefined(final(*place), output.undefined)
                tally.add(place[0], place[2], output)
            yield tally

    def calibrate(self) -> tuple[float, int]:
        """Centres and scales the trackers. Gives the work of one sample, and how many it took."""
        kernel, counts = load(self.program), []

        def pilot(count: int) -> Output:
            block = self._block("pilot", 0, 0, count)
            counts.append(count)
            return self._checked(block, kernel.run(block))

        output = pilot(GROUP_SIZE)
        work = max(output.work / GROUP_SIZE, 1)
        wanted = max((tracker.pilot_size for tracker in self.trackers), default=0)
        size = min(
            wanted, WORK_PER_SECOND / 32 / work, (self.problem.query.samples or math.inf) / 4
        )
        if size >= 2 * GROUP_SIZE:
            output = pilot(1 << int(math.log2(size)))
        assert output.columns is not None
        for tracker in self.trackers:
            tracker.calibrate(output.columns)
        return work, sum(counts)

    def probe(self) -> tuple[Probes | None, int]:
        """The probes of the tails, and the evaluations that they took. It may run on any thread."""
        watched = [tracker for tracker in self.trackers if tracker.watched]
        problem, laws = self.problem, self.plan.laws
        if not watched or not problem.variables:
            return None, 0
        survey, roots = problem.survey, [root for t in watched for root in t.probe_roots]
        if laws or self._attempts or self.selection.controls:
            space = Space(problem.registry, problem.variables, problem.seed, laws, obeys_via=False)
            survey = Survey(space, roots, problem.seed, problem.query.samples)
        before = survey.space.evaluations
        with np.errstate(all="ignore"):
            probes = probe(survey, lambda values: [x for t in watched for x in t.measure(values)])
        return probes, survey.space.evaluations - before
