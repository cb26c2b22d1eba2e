"""Arrays that statements fill: single elements like `s[0]`, and the runs of loops."""

from __future__ import annotations

import functools
import math
from typing import Any

from ppl.compiler.arrays.base import FEW, Array
from ppl.compiler.arrays.lists import pick
from ppl.compiler.arrays.reductions import Reduction
from ppl.compiler.arrays.runs import Run
from ppl.compiler.indices import all_of, select, shift
from ppl.compiler.limits import MAX_RUNS
from ppl.compiler.tracer import Tracer, show
from ppl.errors import ModelError
from ppl.graph.node import Node, as_node, const, number


class Filled(Array):
    def __init__(self, tracer: Tracer, name: str) -> None:
        super().__init__(tracer, f"`{name}`")
        self.word = name
        self.singles: dict[int, Node] = {}
        self.runs: list[Run] = []

    def copy(self) -> Filled:
        other = Filled(self.tracer, self.word)
        other.singles, other.runs = dict(self.singles), list(self.runs)
        return other

    def add_single(self, index: int, value: Node) -> None:
        if index in self.singles or any(run.may_have(index) for run in self.runs):
            raise self._overlap(index)
        self.singles[index] = value

    def add_run(self, run: Run) -> None:
        if len(self.runs) == MAX_RUNS:
            hint = "write one loop, and keep what differs between them in lists or a data file"
            raise ModelError(f"at most {MAX_RUNS:,} loops may fill one array", hint=hint)
        # What follows a run of random length, as `n+1..m` does `1..n`, is clear of all before it.
        if run.first.op == "const" or not self.runs or self.runs[-1].distance_past(run.first) != 1:
            for index in filter(run.may_have, self.singles):
                raise self._overlap(index)
            for other in _reaching(self.runs, run.lowest, run.highest):
                self._keep_apart(run, other)
        elif any(
            index > self.tracer.indices.bounds(self.runs[0].first)[1] for index in self.singles
        ):
            raise self._overlap(None)
        self.runs.append(run)

    def _keep_apart(self, one: Run, other: Run) -> None:
        at_most, start = self.tracer.indices.at_most, max(one.lowest, other.lowest)
        if start > min(one.highest, other.highest):
            return
        if one.step != 1 or other.step != 1:
            # Which indices they share repeats with the narrower run's steps.
            wide, narrow = sorted((one, other), key=lambda run: (run.step == 1, -abs(run.step)))
            indices = range(int(wide.lowest), int(wide.highest) + 1, abs(wide.step))
            indices = indices[math.ceil((start - wide.lowest) / indices.step) :]
            for index in filter(narrow.may_have, indices[: abs(narrow.step)]):
                raise self._overlap(index)
        elif not any(
            number(at_most(a.first + a.passes, b.first)) for a, b in [(one, other), (other, one)]
        ):
            raise self._overlap(start if one.first.op == other.first.op == "const" else None)

    def _overlap(self, index: float | None) -> ModelError:
        what = "an element of " + self.name if index is None else f"`{self.word}[{show(index)}]`"
        hint = "each element is defined once: start the loop after the elements set before it"
        return ModelError(f"{what} would be defined twice", hint=hint)

    @property
    def first(self) -> Node:
        starts = [*self.singles, *(run.lowest for run in self._fixed_runs())]
        return const(min(starts)) if starts else self.runs[0].first

    @property
    def length(self) -> Node:
        if any(run.filling and run.step != 1 for run in self.runs):
            hint = f"read single elements, as in `sum({self.word}[j] for j in low..high)`"
            message = f"{self.name} is filled out of order, so it is not whole until its loop ends"
            raise ModelError(message, hint=hint)
        self._refuse_gaps()
        lengths = [run.length for run in self.runs]
        fixed = len(self.singles) + sum(number(length) or 0 for length in lengths)
        varying = [length for length in lengths if length.op != "const"]
        return self.tracer.indices.simplified(sum(varying, const(fixed)))

    def _fixed_runs(self) -> list[Run]:
        runs = [run for run in self.runs if run.first.op == "const"]
        return [run for run in runs if number(run.passes) != 0] or ([] if self.singles else runs)

    def _refuse_gaps(self) -> None:
        """No two pieces share an index, so counting their elements shows whether any is missing."""
        low, high = min(self.singles, default=0), max(self.singles, default=0)
        pieces: list[tuple[float, float, float | None]] = [(low, high, len(self.singles))]
        if high - low + 1 != len(self.singles):
            pieces = [(index, index, 1) for index in self.singles]
        pieces += [(run.lowest, run.highest, number(run.length)) for run in self._fixed_runs()]
        pieces.sort(key=lambda piece: piece[0])
        hint = "an array used as a whole has no gaps; define the missing elements first"
        counted = reach = pieces[0][0] - 1 if pieces else 0
        for lowest, highest, length in pieces:
            if lowest > reach + 1 or math.isnan(counted):
                raise ModelError(f"`{self.word}[{show(lowest - 1)}]` is not defined", hint=hint)
            counted, reach = counted + (math.nan if length is None else length), max(reach, highest)
        if counted < reach and any(abs(run.step) > 1 for run in self.runs):
            raise ModelError(f"the loops step over some elements of {self.name}", hint=hint)

    def extent(self) -> str:
        try:
            return super().extent()
        except ModelError:
            return ""

    def index_hint(self, index: Node) -> str:
        if any(run.filling for run in self.runs):
            return (
                f"a pass reads earlier elements; set the starting ones first: `{self.word}[0] = 0`"
            )
        return "an array has the indices that its statements define"

    def element(self, index: Node) -> Node:
        return self.at(index)

    def at(self, index: Node) -> Node:
        return self._among(self.runs, index)

    def _among(self, runs: list[Run], index: Node) -> Node:
        indices = self.tracer.indices
        if (known := number(index)) in self.singles:
            return self.singles[int(known or 0)]
        positions = [(run, run.position(index)) for run in _reaching(runs, *indices.bounds(index))]
        lags = [(lag, run) for run, k in positions if (lag := run.lag_of(k)) is not None]
        if lags:
            lag, run = min(lags, key=lambda pair: pair[0])
            if lag or run.element is not None:
                return self._lagged(run, lag, runs)
        choices = [self._single_choice(index)] if self.singles and known is None else []
        early = False
        for run, position in positions:
            holds = run.has(position)
            if number(holds) != 0:
                choices.append((holds, run.read(position)))
            elif run.filling and indices.bounds(position, minus=run.length)[0] >= 0:
                early = True
        choices = [(holds, value) for holds, value in choices if number(holds) != 0]
        if not choices:
            return self._too_early() if early else self.missing(index)
        exists, value = choices.pop()
        for holds, other in choices:
            exists, value = exists | holds, select(holds, other, value)
        return self.checked(value, exists, index)

    def run_with(self, index: Node) -> Run | None:
        """The run that is known to have this element."""
        for run in _reaching(self.runs, *self.tracer.indices.bounds(index)):
            position = run.position(index)
            inside = position is run.loop.counter or number(run.has(position))
            if inside and run.element is not None:
                return run
        return None

    def run_along(self, low: Node, high: Node) -> Run | None:
        """A recurrence over `low..high` that is better read in its own loop than stored."""
        for run in self.runs:
            if not run.short and run.outer == self.tracer.open and run.spans(low, high):
                return None if run.pointwise else run
        return None

    def _too_early(self) -> Node:
        return self.tracer.undefined(
            f"this element of {self.name} is used before it is defined",
            f"a pass reads earlier elements, such as `{self.word}[t-1]`",
        )

    def _lagged(self, run: Run, lag: int, runs: list[Run]) -> Node:
        others = [other for other in runs if other is not run and not other.filling]
        others += [other for other in runs if other.filling and other.loop in run.outer]

        def before(places: int) -> Node:
            with self.tracer.inside(*run.outer):
                return self._among(others, shift(run.first, -places * run.step))

        return run.lagged(lag, before)

    def _single_choice(self, index: Node) -> tuple[Node, Node]:
        low, high = min(self.singles), max(self.singles)
        position = shift(index, -low)
        holds = self.tracer.indices.inside(position, high - low + 1)
        if len(self.singles) == 1:
            return holds, self.singles[low]
        if len(self.singles) == high - low + 1:
            return holds, pick([self.singles[k] for k in range(low, high + 1)], position)
        holds, value = as_node(False), const(0)
        for k, single in self.singles.items():
            holds, value = holds | (index == k), select(index == k, single, value)
        return holds, value

    def reduce(self, reduction: Reduction, low: Node, high: Node) -> Node:
        indices = self.tracer.indices
        size = number(self.tracer.count(low, high))
        runs = _reaching(self.runs, indices.bounds(low)[0], indices.bounds(high)[1])
        plans = [self._plan(run, reduction, low, high, size) for run in runs]
        if None in plans:
            return super().reduce(reduction, low, high)
        parts = []
        for index, value in sorted(self.singles.items(), key=lambda single: single[0]):
            counted = all_of(indices.at_most(low, index), indices.at_most(index, high))
            if number(counted) != 0:
                parts.append(select(counted, value, reduction.identity))
        return reduction.of(self.tracer, [*parts, *(plan() for plan in plans)])

    def _plan(
        self, run: Run, reduction: Reduction, low: Node, high: Node, size: float | None
    ) -> Any:
        """How a run's own loop can reduce its elements in `low..high`, if it can do that well."""
        if run.step != 1:
            return None
        indices, counter = self.tracer.indices, run.loop.counter
        start, end = run.position(low), run.position(high)
        if number(indices.at_most(run.length, start)) or number(indices.at_most(end, -1)):
            return lambda: const(reduction.identity)
        from_start = bool(number(indices.at_most(start, 0)))
        to_end = bool(number(indices.at_most(run.length, shift(end, 1))))
        if not (from_start or run.is_steady(start)):
            return None
        lag = run.lag_of(end)
        if lag is not None and (lag or run.element is not None):
            start = const(0) if from_start else start
            return functools.partial(self._running, run, reduction, start, lag)
        if run.filling or run.element is None or not (to_end or run.is_steady(end)):
            return None
        few = size is not None and size <= FEW
        # A few separate elements stay visible to the search for rare events; a fold hides them.
        if run.pointwise and (
            (few and reduction.name in ("min", "max")) or not (from_start and to_end)
        ):
            return None
        counted = all_of(
            as_node(True) if from_start else start <= counter,
            as_node(True) if to_end else counter <= end,
        )
        return functools.partial(reduction.over, run.loop, run.element, counted)

    def _running(self, run: Run, reduction: Reduction, start: Node, lag: int) -> Node:
        """The reduction of a run from `start` up to `lag` passes before the open one."""
        counted = self.tracer.indices.at_most(shift(start, lag), run.loop.counter)
        so_far = run.loop.carry(reduction.identity)
        updated = reduction.step(so_far, self._lagged(run, lag, self.runs), counted)
        run.loop.advance(so_far, updated)
        return updated


def _reaching(runs: list[Run], low: float, high: float) -> list[Run]:
    """The runs that may have an index from `low` to `high`, and those still being filled."""
    return [run for run in runs if run.filling or (run.lowest <= high and low <= run.highest)]
