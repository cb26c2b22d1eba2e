"""Queries that share one kernel: built, calibrated on a pilot, and run in rounds."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ppl.backend import load
from ppl.backend.program import Block, Output
from ppl.errors import ModelError
from ppl.estimation.executors import Executor, Runner
from ppl.estimation.intervals.probes import Probes, probe
from ppl.estimation.intervals.tracker import Bench
from ppl.estimation.questions.describe import DescribeQuestion
from ppl.estimation.questions.estimate import EstimateQuestion
from ppl.estimation.questions.question import Question, Reading
from ppl.estimation.questions.sensitivity import SensitivityQuestion
from ppl.estimation.schedule import Schedule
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
_MOST_REFITS = 8


class Batch:
    """`readings` and `spent` hold each question's latest answer, and the evaluations behind it."""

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
        self.tally = Tally.empty(self.program)
        self.readings: dict[Question, list[Reading]] = {}
        self.spent: dict[Question, int] = {}
        self.open = list(self.questions)
        self._unread: list[Tally] = []
        self._before = 0  # evaluations that are not in the tally
        self._refits = _MOST_REFITS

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

    def acceptance(self, variable: Variable) -> float | None:
        """The share of a forced sampler's attempts that it kept."""
        rows = self._attempts.get(variable)
        made, kept = self.tally.sums.sum(0)[list(rows)] if rows else (0, 0)
        return float(kept / made) if made > 0 else None

    def run(self, executor: Executor, progress: Callable[[float], None]) -> None:
        """Questions are left `open`, with a reading, after Ctrl-C or if the points do not pay."""
        work = self._calibrate()
        evaluations = self.questions[0].evaluations
        schedule = Schedule(self.problem.query, self.selection.design.unit, work, evaluations)
        runner = executor.runner(self.program, work)
        n = schedule.first
        probing = functools.cache(lambda: executor.beside(self._probe))
        # Unless an early reading can change the run, it waits, and so the probes can join the last
        # and longest round.
        steers = not self.problem.query.fixed or any(q.binned for q in self.questions)
        try:
            while self.open:
                goal = schedule.outlook(self.tally.count, self._open_readings())
                if due := steers or n == schedule.limit:
                    probing()
                for tally in self._extend(runner, schedule, n):
                    self.tally = tally
                    progress(self.tally.count / max(goal, n))
                    if due and self._unread and probing().done():  # while blocks are in flight
                        self._read(*probing().result())
                self._unread.append(self.tally)
                if due:
                    self._read(*probing().result())
                if self.selection.runner_up and self._is_futile(schedule):
                    return
                n = self._next_round(schedule, n)
        except KeyboardInterrupt:
            if self.tally.count:
                self._unread.append(self.tally)
                self._read(*probing().result())
            raise

    def _is_futile(self, schedule: Schedule) -> bool:
        return self.open == self.questions and schedule.is_futile(
            self.tally.count, self._open_readings()
        )

    def _open_readings(self) -> list[Reading]:
        return [reading for question in self.open for reading in self.readings.get(question, ())]

    def _next_round(self, schedule: Schedule, n: int) -> int:
        """Closes the questions that are answered, and gives the total that the rest need next."""
        wanted = {q: schedule.next(n, self.readings.get(q, ())) for q in self.open}
        stale = [q for q in self.open if self._refits and self._stale(q, n, wanted[q])]
        self.open = [q for q in self.open if wanted[q] > n or q in stale]
        if stale:
            self._start_again()
        if any(tracker.coarseness > 1 for q in stale for tracker in q.binned):
            return n  # the bins set the width, so it says nothing yet of the samples needed
        return min((total for total in wanted.values() if total > n), default=n)

    def _read(self, probes: Probes | None, probed: int) -> None:
        for tracker in self.trackers:
            tracker.probes = probes if tracker.watched else None
        for tally, question in itertools.product(self._unread, self.open):
            self.readings[question] = question.read(tally)
            self.spent[question] = self._before + probed + tally.count * question.evaluations
        self._unread.clear()

    def _stale(self, question: Question, n: int, wanted: int) -> bool:
        """Whether bins are too coarse for the answer, or will be after the next round."""
        query = question.query
        if not query.fixed and all(
            r.shortfall <= 1 and not r.verdict for r in self.readings[question]
        ):
            return False
        growth = wanted / n if self.selection.design.unit == "replicate" else math.sqrt(wanted / n)
        coarseness = max((tracker.coarseness for tracker in question.binned), default=0)
        return coarseness > 1 or (wanted >= 2 * n and coarseness * growth > 0.3)

    def _start_again(self) -> None:
        self._refits -= 1
        self._before += self.tally.count
        self.tally = Tally.empty(self.program)
        for question in self.open:
            for tracker in question.binned:
                tracker.refit()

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

    def _extend(self, runner: Runner, schedule: Schedule, n: int) -> Iterator[Tally]:
        """Tallies on the way to `n` samples, each with all replicates equally far along."""
        ahead, behind = itertools.tee(schedule.sweeps(self.tally.count, n))
        final = functools.partial(self._block, "final")
        outputs = runner(final(*place) for sweep in ahead for place in sweep)
        for sweep in behind:
            tally = self.tally.copy()
            for place, output in zip(sweep, outputs, strict=False):
                if output.undefined is not None:
                    raise self._undefined(final(*place), output.undefined)
                tally.add(place[0], place[2], output)
            yield tally

    def _calibrate(self) -> float:
        """Centres and scales the trackers, and returns the work of one sample."""
        kernel = load(self.program)

        def pilot(count: int) -> Output:
            block = self._block("pilot", 0, 0, count)
            self._before += count * self.questions[0].evaluations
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
        return work

    def _probe(self) -> tuple[Probes | None, int]:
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
