"""A loop of random length, run over a stretch of samples so that few lanes idle.

Left to itself, a vector runs until its longest lane ends. Here lanes are sorted by their counts.
If those cannot be known, every vector makes a stint of passes, and then the lanes that go on are
packed into fewer vectors. All lanes of a vector are at the same pass, and each takes its sample's
number with it, so no value depends on the order.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence

from ppl.backend.native import packing
from ppl.backend.native.arithmetic import convert
from ppl.backend.native.body import Body
from ppl.backend.native.frame import Frame, Word
from ppl.backend.native.ir import Reg, literal
from ppl.backend.native.lookups import DEPTH
from ppl.backend.native.loops import LoopWriter, first_states
from ppl.backend.native.packing import STRETCH
from ppl.backend.schedule import Repeat
from ppl.graph.lanes import SAMPLE
from ppl.graph.loops import PASS_LIMIT
from ppl.graph.node import Node
from ppl.graph.ops import BOOL, F64, U64

_LAST_STINT = 1 << 15
"""After this many passes each vector runs to its end, so that an endless loop soon shows itself."""


class Wave:
    """What moves with a lane is in columns of the frame. So are the `results`, by sample."""

    def __init__(self, frame: Frame, loop: Repeat, results: Sequence[Node]) -> None:
        self._frame, self._f, self.loop = frame, frame.f, loop
        self._given = {n.id: n for n in (SAMPLE, loop.count, *loop.body.captured) if n.varying}
        self._columns = {key: packing.new_column(frame) for key in self._given}
        self._states = {slot: packing.new_column(frame) for slot in loop.states}
        self._finals = {node.attr: packing.new_column(frame) for node in results}
        self._masks = frame.layout.reserve(STRETCH // frame.f.lanes)
        self._ranks, self._order = packing.new_column(frame), packing.new_column(frame)
        self.results = {node.id: self._finals[node.attr] for node in results}

    def enter(self, body: Body) -> None:
        """Takes in a vector, from a scope that has computed what the loop needs."""
        values = [*map(body.value, self._given.values()), *first_states(body, self.loop)]
        for word, value in zip(self._moving, values, strict=True):
            packing.write(self._frame, word, body.offset, value)
        f = self._f
        count = convert(f, body.value(self.loop.count), F64)
        wanted = f.op("and", body.active, f.op("fcmp ogt", count, 0))
        if self.loop.is_counted:
            rank = f.select(wanted, packing.rank(f, count), 0)
            packing.write(self._frame, self._ranks, body.offset, rank)
        else:
            f.store(f.bitmask(wanted), self._mask_at(body.offset))

    def run(self, lanes: Reg, saved: dict[int, int]) -> None:
        (self._by_count if self.loop.is_counted else self._in_stints)(lanes, saved)

    def _by_count(self, lanes: Reg, saved: dict[int, int]) -> None:
        f, frame = self._f, self._frame
        order = frame.address(self._order)
        idle = f.routine("by_rank", [frame.address(self._ranks), lanes, order], U64, 1)
        spare = self._ranks

        def in_order(word: int) -> int:
            nonlocal spare
            f.routine("pack", [frame.address(spare), frame.address(word), order, lanes], U64, 1)
            moved, spare = spare, word
            return moved

        self._columns = {key: in_order(word) for key, word in self._columns.items()}
        self._states = {slot: in_order(word) for slot, word in self._states.items()}

        def vector(offset: Reg) -> None:
            active = f.op("icmp sge", f.op("add", offset, f.lane_numbers()), idle)
            with self._vector(offset, active, saved) as (loop, states):
                states[:] = loop.uneven(states)

        f.count(f.op("and", idle, -f.lanes), lanes, f.lanes, vector)
        self._send_home(lanes, literal(False, BOOL))

    def _in_stints(self, lanes: Reg, saved: dict[int, int]) -> None:
        f, frame = self._f, self._frame

        def pack(live: Reg, left: Reg) -> Reg:
            self._send_home(live, f.op("icmp eq", live, lanes))
            kept = frame.address(self._order)
            f.routine("survivors", [frame.address(self._masks), live, kept], U64, 1)
            for word in self._moving:
                f.routine("pack", [*[frame.address(word)] * 2, kept, left], U64, 1)
            return left

        def once(done: Reg, live: Reg) -> list[Reg]:
            end = self._stint_end(done)

            def vector(offset: Reg, left: Reg) -> list[Reg]:
                mask = f.load(self._mask_at(offset), U64)
                stint = functools.partial(self._stint, offset, mask, done, end, saved)
                mask = f.when(f.op("icmp ne", mask, 0), stint, mask, rare=False)
                f.store(mask, self._mask_at(offset))
                return [f.op("add", offset, f.lanes), f.op("add", left, f.op("llvm.ctpop", mask))]

            _, left = f.repeat([literal(0)] * 2, lambda at, _: f.op("icmp ult", at, live), vector)
            sparse = f.op("icmp ult", f.op("mul", left, 8), f.op("mul", live, 7))
            return [end, f.when(sparse, lambda: pack(live, left), live, rare=False)]

        f.repeat([literal(0), lanes], lambda _, live: f.op("icmp ne", live, 0), once)

    def _send_home(self, lanes: Reg, unmoved: Reg) -> None:
        """Copies the states of the first `lanes` to their samples' places among the results."""
        frame = self._frame
        for slot, word in self._finals.items():
            places = map(frame.address, (word, self._states[slot], self._columns[SAMPLE.id]))
            self._f.routine("scatter", [*places, frame.read(Word.START), lanes, unmoved], U64, 1)

    def _stint_end(self, done: Reg) -> Reg:
        """Stints are short at first, then a series of stocks, then a quarter of the passes done."""
        f, short = self._f, DEPTH // 2 if self.loop.span else 1  # Most attempts are accepted.
        quarter = f.op("and", f.op("lshr", done, 2), -DEPTH)
        size = f.select(f.op("icmp ult", done, DEPTH), short, f.op("llvm.umax", quarter, DEPTH))
        return f.select(
            f.op("icmp ult", done, _LAST_STINT), f.op("add", done, size), PASS_LIMIT + 1
        )

    @property
    def _moving(self) -> list[int]:
        return [*self._columns.values(), *self._states.values()]

    def _mask_at(self, offset: Reg) -> Reg:
        f = self._f
        vector = f.op("udiv", f.op("urem", offset, STRETCH), f.lanes)
        return f.at(self._frame.address(self._masks), vector)

    def _stint(self, offset: Reg, mask: Reg, first: Reg, end: Reg, saved: dict[int, int]) -> Reg:
        """Runs one vector from pass `first` up to `end`. A mask has a bit for each lane."""
        f = self._f
        bits = f.op("and", mask, f.vector([1 << lane for lane in range(f.lanes)], U64))
        with self._vector(offset, f.op("icmp ne", bits, 0), saved) as (loop, states):
            going, states[:] = loop.open_ended(first, end, states)
        return f.bitmask(going)

    @contextlib.contextmanager
    def _vector(
        self, offset: Reg, active: Reg, saved: dict[int, int]
    ) -> Iterator[tuple[LoopWriter, list[Reg]]]:
        """The loop for one vector, and its states, which are stored again afterwards."""
        frame = self._frame
        body = Body(frame, offset, active)
        body.saved, body.columns = dict(saved), self._columns
        frame.write(Word.INNER_PASSES, literal(0, F64))
        words, kinds = self._states.values(), self.loop.states.values()
        states = [
            packing.read(frame, w, offset, s.dtype) for w, s in zip(words, kinds, strict=True)
        ]
        yield LoopWriter(body, self.loop), states
        for word, state in zip(words, states, strict=True):
            packing.write(frame, word, offset, state)
