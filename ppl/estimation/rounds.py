"""Running a batch in rounds, until each of its questions is answered."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable

from ppl.estimation.batch import Batch
from ppl.estimation.executors import Executor
from ppl.estimation.intervals.probes import Probes
from ppl.estimation.questions.question import Question, Reading
from ppl.estimation.schedule import Schedule
from ppl.estimation.tally import Tally

_MOST_REFITS = 8


class Rounds:
    """`readings` and `spent` hold each question's latest answer, and the evaluations behind it."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.tally = batch, Tally.empty(batch.program)
        self.readings: dict[Question, list[Reading]] = {}
        self.spent: dict[Question, int] = {}
        self.open = list(batch.questions)
        self._unread: list[Tally] = []
        self._before = 0  # samples that are not in the tally
        self._refits = _MOST_REFITS

    def run(self, executor: Executor, progress: Callable[[float], None]) -> None:
        """Questions are left `open`, with a reading, after Ctrl-C or if the points do not pay."""
        batch, query = self.batch, self.batch.problem.query
        work, self._before = batch.calibrate()
        schedule = Schedule(
            query, batch.selection.design.unit, work, batch.questions[0].evaluations
        )
        runner, n = executor.runner(batch.program, work), schedule.first
        probing = functools.cache(lambda: executor.beside(batch.probe))
        # Unless an early reading can change the run, it waits, and so the probes can join the last
        # and longest round.
        steers = not query.fixed or any(question.binned for question in batch.questions)
        try:
            while self.open:
                goal = schedule.outlook(self.tally.count, self._open_readings())
                if due := steers or n == schedule.limit:
                    probing()
                for tally in batch.extend(self.tally, runner, schedule.sweeps(self.tally.count, n)):
                    self.tally = tally
                    progress(tally.count / max(goal, n))
                    if due and self._unread and probing().done():  # while blocks are in flight
                        self._read(*probing().result())
                self._unread.append(self.tally)
                if due:
                    self._read(*probing().result())
                if self._should_give_way(schedule):
                    return
                n = self._next_round(schedule, n)
        except KeyboardInterrupt:
            if self.tally.count:
                self._unread.append(self.tally)
                self._read(*probing().result())
            raise

    def _should_give_way(self, schedule: Schedule) -> bool:
        can = self.batch.selection.runner_up is not None and self.open == self.batch.questions
        return can and schedule.is_futile(self.tally.count, self._open_readings())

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
        for tracker in self.batch.trackers:
            tracker.probes = probes if tracker.watched else None
        for tally, question in itertools.product(self._unread, self.open):
            self.readings[question] = question.read(tally)
            self.spent[question] = probed + (self._before + tally.count) * question.evaluations
        self._unread.clear()

    def _stale(self, question: Question, n: int, wanted: int) -> bool:
        """Whether bins are too coarse for the answer, or will be after the next round."""
        query = question.query
        if not query.fixed and all(
            r.shortfall <= 1 and not r.verdict for r in self.readings[question]
        ):
            return False
        growth = (
            wanted / n if self.batch.selection.design.unit == "replicate" else math.sqrt(wanted / n)
        )
        coarseness = max((tracker.coarseness for tracker in question.binned), default=0)
        return coarseness > 1 or (wanted >= 2 * n and coarseness * growth > 0.3)

    def _start_again(self) -> None:
        self._refits -= 1
        self._before += self.tally.count
        self.tally = Tally.empty(self.batch.program)
        for question in self.open:
            for tracker in question.binned:
                tracker.refit()
