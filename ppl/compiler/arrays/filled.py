"""Arrays that statements fill: single elements like `s[0]`, and the runs of loops."""

from __future__ import annotations

import functools
import itertools
from typing import Any

from ppl.compiler.arrays.base import FEW, Array
from ppl.compiler.arrays.lists import pick
from ppl.compiler.arrays.reductions import Reduction
from ppl.compiler.arrays.runs import Run
from ppl.compiler.indices import all_of, select, shift
from ppl.compiler.tracer import Tracer, show
from ppl.errors import ModelError
from ppl.graph.node import Node, apply, as_node, const, number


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
        if index in self.singles:
            raise self._overlap(index)
        for run in self.runs:
            self._keep_apart(const(index), const(1), run)
        self.singles[index] = value

    def add_run(self, run: Run) -> None:
        # What follows a run of random length, as `n+1..m` does `1..n`, is clear of all before it.
        if run.first.op == "const" or not (self.runs and self._follows(run, self.runs[-1])):
            for index in self.singles:
                self._keep_apart(const(index), const(1), run)
            for other in self.runs:
                self._keep_apart(run.first, run.passes, other)
        elif any(
            index > self.tracer.indices.bounds(self.runs[0].first)[1] for index in self.singles
        ):
            raise self._overlap(None)
        self.runs.append(run)

    def _follows(self, run: Run, previous: Run) -> bool:
        count = previous.passes
        sizes = [count, count.args[0]] if count.op == "maximum" else [count]
        gaps = (self.tracer.indices.difference(run.first, previous.first + size) for size in sizes)
        return 0 in gaps

    def _keep_apart(self, first: Node, length: Node, run: Run) -> None:
        at_most = self.tracer.indices.at_most
        apart = at_most(first + length, run.first), at_most(run.first + run.passes, first)
        if not (any(map(number, apart)) or number(length) == 0 or number(run.passes) == 0):
            raise self._overlap(number(apply("maximum", first, run.first)))

    def _overlap(self, index: float | None) -> ModelError:
        what = "an element of " + self.name if index is None else f"`{self.word}[{show(index)}]`"
        hint = "each element is defined once: start the loop after the elements set before it"
        return ModelError(f"{what} would be defined twice", hint=hint)

    @property
    def first(self) -> Node:
        starts = [*self.singles, *(run.first.attr for run in self._fixed_runs())]
        return const(min(starts)) if starts else self.runs[0].first

    @property
    def length(self) -> Node:
        self._refuse_gaps()
        lengths = [run.length for run in self.runs]
        fixed = len(self.singles) + sum(number(length) or 0 for length in lengths)
        varying = [length for length in lengths if length.op != "const"]
        return self.tracer.indices.simplified(sum(varying, const(fixed)))

    def _fixed_runs(self) -> list[Run]:
        runs = [run for run in self.runs if run.first.op == "const"]
        return [run for run in runs if number(run.passes) != 0] or ([] if self.singles else runs)

    def _refuse_gaps(self) -> None:
        pieces: list[tuple[float, float | None]] = [(index, 1) for index in self.singles]
        pieces += [(run.first.attr, number(run.length)) for run in self._fixed_runs()]
        pieces.sort(key=lambda piece: piece[0])
        for (start, length), (following, _) in itertools.pairwise(pieces):
            if length is None or start + length != following:
                hint = "an array used as a whole has no gaps; define the missing elements first"
                raise ModelError(f"`{self.word}[{show(following - 1)}]` is not defined", hint=hint)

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
        positions = [(run, indices.simplified(index, minus=run.first)) for run in runs]
        lags = [(lag, run) for run, k in positions if (lag := run.lag_of(k)) is not None]
        if lags:
            lag, run = min(lags, key=lambda pair: pair[0])
            if lag or run.element is not None:
                return self._lagged(run, lag, runs)
        choices = [self._single_choice(index)] if self.singles and known is None else []
        early = False
        for run, position in positions:
            holds = indices.inside(position, run.length)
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
        for run in self.runs:
            position = self.tracer.indices.simplified(index, minus=run.first)
            inside = position is run.loop.counter or number(
                self.tracer.indices.inside(position, run.length)
            )
            if inside and run.element is not None:
                return run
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
                return self._among(others, shift(run.first, -places))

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
        plans = [self._plan(run, reduction, low, high, size) for run in self.runs]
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
        indices, counter = self.tracer.indices, run.loop.counter
        start, end = (indices.simplified(index, minus=run.first) for index in (low, high))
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
