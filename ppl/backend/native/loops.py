"""Code for a loop: masks for the lanes that have finished, and checks that it cannot hang."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING

from ppl.backend import limits
from ppl.backend.native import memory, pieces
from ppl.backend.native.arithmetic import convert, pick
from ppl.backend.native.frame import Word
from ppl.backend.native.ir import Reg, literal
from ppl.backend.schedule import Repeat
from ppl.graph.loops import ARRAY, PASS_LIMIT, Slot
from ppl.graph.node import number
from ppl.graph.ops import F64, U64

if TYPE_CHECKING:
    from ppl.backend.native.body import Body

_FIRST_LENGTH = 64


class LoopWriter:
    """Writes `loop` into `outer`. If every lane makes the same passes, it needs no mask."""

    def __init__(self, outer: Body, loop: Repeat) -> None:
        self._outer, self._loop, self._f, self._frame = outer, loop, outer.f, outer.frame
        self._count = convert(outer.f, outer.value(loop.count), F64)
        self._masked = not self._loop.is_counted or self._count.width > 1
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
        f, outer, count = self._f, self._outer, self._count
        if self._loop.is_counted:
            self._check_count()
        states = [
            f.splat(convert(f, outer.value(s.initial), s.dtype)) for s in self._carried.values()
        ]
        if self._masked:
            active = f.op("and", outer.active, f.op("fcmp ogt", count, 0))
            initial = [literal(0, F64), literal(0, F64), active, *states]
            done, lane_passes, _, *states = f.repeat(
                initial, lambda *s: f.any(s[2]), self._masked_pass
            )
        else:
            done, *states = f.repeat(
                [literal(0, F64), *states],
                lambda done, *_: f.op("fcmp olt", done, count),
                lambda done, *states: self._pass(done, outer.active, *states)[1],
            )
            lane_passes = f.op("fmul", done, self._population(outer.active))
        cost = self._frame.constant(self._loop.body.cost, F64)
        self._frame.add(Word.WORK, f.op("fmul", lane_passes, cost))
        if outer.repeats is not None:
            self._check_nested(self._frame.add(Word.INNER_PASSES, done))
        return {**dict(zip(self._carried, states, strict=True)), **self._records}

    def _pass(self, done: Reg, active: Reg, *states: Reg) -> tuple[Reg, list[Reg]]:
        """Gives `until`, then the new number of passes and the new states."""
        f, frame, loop = self._f, self._frame, self._loop
        slots = {loop.counter: done, **dict(zip(self._carried, states, strict=True))}
        inner = self._outer.inner(loop, {**slots, **self._records}, active, self._repeats)
        write = inner.defer if pieces.is_deferred(loop) else inner.write
        write(loop.body.steps, [loop.until, *(state.next for state in loop.states.values())])
        for slot, array in self._records.items():
            position = f.cast("fptosi", done, U64)
            frame.exit_if(f.op("icmp ugt", position, frame.read(array.store.word)), array.store)
            memory.put(frame, array, position, inner.value(loop.states[slot].next))
        after = [f.splat(convert(f, inner.value(s.next), s.dtype)) for s in self._carried.values()]
        return inner.value(loop.until), [f.op("fadd", done, 1), *after]

    def _masked_pass(self, done: Reg, lane_passes: Reg, active: Reg, *states: Reg) -> list[Reg]:
        f = self._f
        if not self._loop.is_counted:
            error = functools.partial(limits.endless, self._loop.span, PASS_LIMIT)
            self._frame.exit_if(f.op("fcmp oge", done, PASS_LIMIT), error)
        until, (done, *after) = self._pass(done, active, *states)
        after = [f.select(active, new, old) for new, old in zip(after, states, strict=True)]
        stays = f.op("and", f.op("fcmp olt", done, self._count), f.negation(until))
        lane_passes = f.op("fadd", lane_passes, self._population(active))
        return [done, lane_passes, f.op("and", active, stays), *after]

    def _check_count(self) -> None:
        """Refuses, before its first pass, a loop that is bound to be too long."""
        f = self._f
        too_long = f.op("fcmp ogt", self._count, PASS_LIMIT)
        error = functools.partial(limits.too_long, self._loop.span, PASS_LIMIT)
        self._frame.exit_if(
            f.op("and", self._outer.active, too_long) if self._masked else too_long, error
        )
        if not self._masked:
            self._repeats = f.op("fmul", self._repeats, pick(f, "ogt", self._count, 0))
            if self._outer.repeats is not None:
                self._check_nested(self._repeats)

    def _check_nested(self, passes: Reg) -> None:
        error = functools.partial(limits.too_nested, self._loop.span, limits.NESTED_PASS_LIMIT)
        self._frame.exit_if(self._f.op("fcmp ogt", passes, limits.NESTED_PASS_LIMIT), error)

    def _population(self, mask: Reg) -> Reg:
        f = self._f
        return f.cast("sitofp", f.op("llvm.ctpop", f.bitmask(mask)), F64)
