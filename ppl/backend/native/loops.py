"""Code for a loop: masks for the lanes that have finished, and checks that it cannot hang."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ppl.backend import limits
from ppl.backend.native import memory, pieces, stocks
from ppl.backend.native.arithmetic import convert, pick, reduced
from ppl.backend.native.frame import Word
from ppl.backend.native.ir import Reg, literal
from ppl.backend.native.stocks import Run
from ppl.backend.schedule import Repeat
from ppl.graph.loops import ARRAY, PASS_LIMIT, Slot, is_optional
from ppl.graph.node import number
from ppl.graph.ops import F64, U64

if TYPE_CHECKING:
    from ppl.backend.native.body import Body

_FIRST_LENGTH = 64


def first_states(outer: Body, loop: Repeat) -> list[Reg]:
    carried = (state for state in loop.states.values() if state.dtype != ARRAY)
    return [outer.f.splat(convert(outer.f, outer.value(s.initial), s.dtype)) for s in carried]


class LoopWriter:
    """Writes `loop` into `outer`. A lane that has finished keeps its states while others go on."""

    def __init__(self, outer: Body, loop: Repeat) -> None:
        self._outer, self._loop, self._f, self._frame = outer, loop, outer.f, outer.frame
        self._count = convert(outer.f, outer.value(loop.count), F64)
        self._repeats = outer.repeats or literal(1, F64)
        known = number(loop.count) if self._loop.is_counted else None
        length = math.ceil(known) if known and 0 < known <= PASS_LIMIT else _FIRST_LENGTH
        self._carried = {slot: s for slot, s in loop.states.items() if s.dtype != ARRAY}
        self._records = {
            slot: memory.new_array(outer.frame, length, loop.span)
            for slot in loop.states
            if slot not in self._carried
        }

    def write(self) -> dict[Slot, Reg | memory.Array]:
        """Gives the states after the last pass."""
        states = first_states(self._outer, self._loop)
        if not self._loop.is_counted:
            _, states = self.open_ended(literal(0), literal(PASS_LIMIT + 1), states)
        elif self._count.width == 1:
            states = self._in_step(states)
        else:
            states = self._optional(states)
        return {**dict(zip(self._carried, states, strict=True)), **self._records}

    def _in_step(self, states: list[Reg]) -> list[Reg]:
        """Every lane makes the same passes, so there is no mask."""
        f = self._f
        passes = f.op("llvm.ceil", pick(f, "ogt", self._count, 0))
        self._check_count(passes)
        self._repeats = f.op("fmul", self._repeats, passes)
        if self._outer.repeats is not None:
            self._check_nested(self._repeats)
        states = self._counted(passes, states, lambda done: None)
        lanes = f.population(self._outer.active)
        self._account(passes, f.op("fmul", passes, f.cast("sitofp", lanes, F64)))
        return states

    def _optional(self, states: list[Reg]) -> list[Reg]:
        f, count = self._f, self._loop.count

        needed = self._outer.values.get(count.args[0].id) if is_optional(count) else None
        passes = functools.partial(self.uneven, states)
        return f.when_all(f.any(needed), passes, states, rare=True) if needed else passes()

    def uneven(self, states: list[Reg]) -> list[Reg]:
        """Each lane has its own count."""
        f = self._f
        wanted = f.op("and", self._outer.active, f.op("fcmp ogt", self._count, 0))
        counts = f.select(wanted, f.op("llvm.ceil", self._count), 0)
        longest = reduced(f, counts, functools.partial(pick, f, "ogt"))
        self._check_count(longest)
        states = self._counted(longest, states, lambda done: f.op("fcmp olt", done, counts))
        self._account(longest, reduced(f, counts, functools.partial(f.op, "fadd")))
        return states

    def _counted(
        self, passes: Reg, states: list[Reg], mask: Callable[[Reg], Reg | None]
    ) -> list[Reg]:
        f, loop = self._f, self._loop

        def once(run: Run, states: Sequence[Reg]) -> list[Reg]:
            done = f.cast("sitofp", run.done, F64)
            return self._pass(done, mask(done), states, run)[1]

        runs = literal(0), f.cast("fptosi", passes, U64)
        return stocks.repeat(f, loop.body.steps, loop.counter, runs, states, once)

    def open_ended(self, first: Reg, end: Reg, states: list[Reg]) -> tuple[Reg, list[Reg]]:
        """Makes passes from `first` up to `end`. Gives the lanes that go on, and the states.

        A model's own loop has stocks. A sampler's attempts are too few for them to pay.
        """
        f, loop = self._f, self._loop
        limited = number(loop.count) != math.inf

        def once(run: Run, carried: Sequence[Reg]) -> list[Reg]:
            (active, lanes, made, _, *states), done = carried, f.cast("sitofp", run.done, F64)
            error = functools.partial(limits.endless, loop.span, PASS_LIMIT)
            self._frame.exit_if(f.op("icmp uge", run.done, PASS_LIMIT), error)
            until, after = self._pass(done, active, states, run)
            if limited:
                until = f.op("or", until, f.op("fcmp uge", f.op("fadd", done, 1), self._count))
            active = f.op("and", active, f.negation(until))
            return [active, f.population(active), f.op("add", made, lanes), done, *after]

        active = f.splat(f.op("and", self._outer.active, f.op("fcmp ogt", self._count, 0)))
        active, _, made, last, *states = stocks.repeat(
            f,
            loop.body.steps if loop.span else [],
            loop.counter,
            (first, end),
            [active, f.population(active), literal(0), literal(-1, F64), *states],
            once,
            lambda carried: f.op("icmp ne", carried[1], 0),
        )
        self._account(f.op("fadd", last, 1), f.cast("sitofp", made, F64))
        return active, states

    def _pass(
        self, done: Reg, mask: Reg | None, states: Sequence[Reg], run: Run
    ) -> tuple[Reg, list[Reg]]:
        """Gives `until`, and the states: new in the lanes of `mask`, or without one, in all."""
        f, frame, loop, outer = self._f, self._frame, self._loop, self._outer
        slots = {loop.counter: done, **dict(zip(self._carried, states, strict=True))}
        inner = outer.inner(loop, {**slots, **self._records}, mask, self._repeats, run)
        write = inner.defer if pieces.is_deferred(loop) else inner.write
        write(loop.body.steps, [loop.until, *(state.next for state in loop.states.values())])
        for slot, array in self._records.items():
            position = f.cast("fptosi", done, U64)
            frame.exit_if(f.op("icmp ugt", position, frame.read(array.store.word)), array.store)
            memory.put(frame, array, position, inner.value(loop.states[slot].next))
        after = [f.splat(convert(f, inner.value(s.next), s.dtype)) for s in self._carried.values()]
        if mask:
            after = [f.select(mask, new, old) for new, old in zip(after, states, strict=True)]
        return inner.value(loop.until), after

    def _account(self, passes: Reg, lane_passes: Reg) -> None:
        cost = self._frame.constant(self._loop.body.cost, F64)
        self._frame.add(Word.WORK, self._f.op("fmul", lane_passes, cost))
        if self._outer.repeats is not None:
            self._check_nested(self._frame.add(Word.INNER_PASSES, passes))

    def _check_count(self, passes: Reg) -> None:
        """Refuses, before its first pass, a loop that is bound to be too long."""
        error = functools.partial(limits.too_long, self._loop.span, PASS_LIMIT)
        self._frame.exit_if(self._f.op("fcmp ogt", passes, PASS_LIMIT), error)

    def _check_nested(self, passes: Reg) -> None:
        error = functools.partial(limits.too_nested, self._loop.span, limits.NESTED_PASS_LIMIT)
        self._frame.exit_if(self._f.op("fcmp ogt", passes, limits.NESTED_PASS_LIMIT), error)
