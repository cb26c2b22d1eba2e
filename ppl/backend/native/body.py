"""Code for a scope of a kernel, whole or in pieces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ppl.backend.native import ahead, filling, memory, packing, pieces, stocks
from ppl.backend.native.arithmetic import Arithmetic
from ppl.backend.native.branches import Region, regions
from ppl.backend.native.frame import Deferred, Frame, Word
from ppl.backend.native.ir import Reg, literal, symbol
from ppl.backend.native.loops import LoopWriter
from ppl.backend.native.memory import Array
from ppl.backend.native.stocks import Run
from ppl.backend.native.totals import OUTPUT, lanes_inside, write_output
from ppl.backend.schedule import Repeat, Step
from ppl.graph.lanes import GROUP_SIZE, SAMPLE
from ppl.graph.loops import Slot
from ppl.graph.node import Node, make
from ppl.graph.ops import BOOL, F64, U32, U64

AT_EACH_USE = ("const", "sample", "group")


class Body(Arithmetic):
    """One scope, for the vector that is `offset` samples into the block.

    A node's value is in `values`, in `arrays`, `saved` in a word of the frame, or in one of its
    `columns`. `repeats` is how often the loops around the scope are known to run it, or None
    outside any loop. If this `run` is one of a series, some values are in `stocks`, at `position`.
    """

    def __init__(
        self,
        frame: Frame,
        offset: Reg,
        active: Reg | None = None,
        repeats: Reg | None = None,
        run: Run | None = None,
    ) -> None:
        super().__init__(frame.f, {}, active)
        self.frame, self.offset, self.repeats = frame, offset, repeats
        self.arrays: dict[int, Array] = {}
        self.saved: dict[int, int] = {}
        self.stocks: dict[int, int] = {}
        self.columns: dict[int, int] = {}
        self._run, self.position = run, literal(0)
        self._slots: Mapping[Slot, Reg | Array] = {}
        self._finals: dict[int, Mapping[Slot, Reg | Array]] = {}
        self._rows: dict[int, list[Node]] = {}

    @property
    def active(self) -> Reg:
        """Outside any loop or branch, the lanes before the block's end. Most steps never ask."""
        return self._mask or lanes_inside(self.frame, self.offset)

    def inner(
        self,
        loop: Repeat,
        slots: Mapping[Slot, Reg | Array],
        active: Reg | None,
        repeats: Reg,
        run: Run,
    ) -> Body:
        """The scope of one pass of a loop. Without `active`, its lanes are this scope's."""
        inner = Body(self.frame, self.offset, active or self._mask, repeats, run)
        inner._slots, inner.columns = slots, self.columns
        for node in loop.body.captured:
            if node.id in self.arrays:
                inner.arrays[node.id] = self.arrays[node.id]
            elif node.id in self.values:
                inner.values[node.id] = self.values[node.id]
            elif node.id in self.saved:
                inner.saved[node.id] = self.saved[node.id]
        return inner

    def beside(self, frame: Frame, offset: Reg, run: Run | None = None) -> Body:
        """Another part of this scope, which shares only what is in the frame."""
        body = Body(frame, offset, run=run)
        body.arrays, body.saved, body.stocks = self.arrays, self.saved, self.stocks
        body.columns = self.columns
        return body

    def write(self, steps: Sequence[Step], roots: Sequence[Node]) -> None:
        """Afterwards `value` can give each of `roots`."""
        steps = list(self._prepared(steps))
        if (run := self._run) and (series := run.series):
            fills, steps = ahead.plan(steps, regions(steps, roots).steps, roots, run.counter)
            series.gap(lambda: filling.fill_stocks(self, fills, run.counter, series))
            self.position = self.f.op("sub", run.done, series.first)
        if pieces.size(steps) <= pieces.LARGE:
            self.run(regions(steps, roots))
        else:
            self._write_pieces(pieces.cut(steps), roots)

    def defer(self, steps: Sequence[Step], roots: Sequence[Node]) -> None:
        """Like `write`, but the code is compiled only once a run reaches it."""
        frame, steps = self.frame, list(self._prepared(steps))
        ready, outer = frame.layout.reserve(), frame.layout.fixed
        later = frame.layout.fixed = {ready: 1}
        frame.exit_if(self.f.op("icmp eq", frame.read(ready), 0), Deferred(later))
        self._write_pieces(
            [steps] if pieces.size(steps) <= pieces.LARGE else pieces.cut(steps), roots
        )
        frame.layout.fixed = outer

    def save(self, node: Node, word: int | None = None) -> None:
        """Moves a value from its register to the frame."""
        if node.id in self.values:
            width = self._width(node)
            self.saved[node.id] = word or self.frame.layout.reserve(width)
            self.frame.write(self.saved[node.id], self.f.splat(self.values.pop(node.id), width))

    def value(self, node: Node) -> Reg:
        if node.id in self.columns:
            x = packing.read(self.frame, self.columns[node.id], self.offset, node.dtype)
            return x if node.varying else self.f.lane(x, 0)
        if node.op in AT_EACH_USE:
            return self.compute(node, [])
        if node.id in self.values:
            return self.values[node.id]
        if node.id in self.stocks:
            stock = self.frame.address(self.stocks[node.id])
            return stocks.read(self.f, node, stock, self.position)
        return self.frame.read(self.saved[node.id], node.dtype, self._width(node))

    def run(self, region: Region) -> None:
        rows = defaultdict(list)
        for step in region.steps:
            if isinstance(step, Node) and _may_be_in_row(step):
                rows[step.attr, memory.row_place(step.args[0])[0].id].append(step)
        self._rows.update((take.id, row) for row in rows.values() if len(row) > 1 for take in row)
        super().run(region)

    def loop(self, loop: Repeat) -> None:
        self.values.update((n.id, self.value(n)) for n in loop.body.captured if n.id in self.stocks)
        finals = LoopWriter(self, loop).write()
        self._finals.update((fold.id, finals) for fold in loop.folds)

    def node(self, node: Node) -> None:
        frame, args = self.frame, node.args
        match node.op:
            case "result":
                self._bind(node, self._finals[args[0].id][node.attr])
            case "put":
                array, position = self.arrays[node.attr[0]], frame.constant(node.attr[1])
                memory.put(frame, array, position, self.value(args[0]))
            case "sort":
                array = self.arrays[args[0].id]
                self._bind(node, memory.sort(frame, array, self.value(args[1]), self.active))
            case "load":
                self._bind(
                    node, memory.element(frame, self.arrays[args[0].id], self.value(args[1]))
                )
            case "take" if row := self._rows.get(node.id):
                starts, places = zip(*(memory.row_place(take.args[0]) for take in row), strict=True)
                entries = memory.take_row(frame, node.attr, self.value(starts[0]), places)
                self.values.update(zip((take.id for take in row), entries, strict=True))
            case op if op != "design_bits" and ahead.is_stocked(node):
                self.values[node.id] = filling.one_vector(self, node)
            case "take" | "astype" if self._run and self.is_counter(args[0]):
                self.values[node.id] = self.compute(node, [self._run.done])
            case _ if node.dtype == OUTPUT:
                write_output(frame, node, [self.value(a) for a in args], self.offset)
            case _:
                super().node(node)

    def compute(self, node: Node, args: list[Reg]) -> Reg:
        f, frame = self.f, self.frame
        match node.op:
            case "const" if node.dtype != BOOL:
                return frame.constant(node.attr, node.dtype)
            case "sample":
                return f.op("add", self._first_sample(), f.lane_numbers())
            case "group":
                return f.op("udiv", self._first_sample(), GROUP_SIZE)
            case "parameter":
                word = frame.layout.parameters[node.attr, node.dtype] = frame.layout.reserve()
                return frame.read(word, node.dtype)
            case "random_bits":
                return self.on_vectors(f"bits_by_lane-{node.attr}", args, U64)
            case "partner" if node.varying:
                return f.shuffle(args[0], args[0], (lane ^ 1 for lane in range(f.lanes)))
            case "partner" | "design_bits":
                return args[0]
            case "take":
                return memory.take(frame, node.attr, args[0])
            case "take_lanes":
                start = f.op("add", args[0], f.op("urem", self.offset, GROUP_SIZE))
                return memory.take_lanes(frame, node.attr, start)
            case "input":
                return memory.given(frame, args[0], self.offset)
            case "special":
                f.callees.add(name := f"scipy-{node.attr}-{len(args)}")
                return self.lane_by_lane(symbol(name), args, [literal(0, U32)])
        return super().compute(node, args)

    def is_counter(self, node: Node) -> bool:
        return node.op == "pass" and self._run is not None and node.attr == self._run.counter

    def samples(self) -> Reg:
        """The number of the first; or in a wave, which moves lanes, where each one's is."""
        if SAMPLE.id in self.columns:
            return packing.place(self.frame, self.columns[SAMPLE.id], self.offset)
        return self._first_sample()

    def _first_sample(self) -> Reg:
        return self.f.op("add", self.frame.read(Word.START), self.offset)

    def _width(self, node: Node) -> int:
        return self.f.lanes if node.varying else 1

    def _bind(self, node: Node, value: Reg | Array) -> None:
        if isinstance(value, Array):
            self.arrays[node.id] = value
        else:
            self.values[node.id] = value

    def _prepared(self, steps: Sequence[Step]) -> Iterator[Step]:
        """Without those that need no code, with packs split up, and results next to their loop."""
        for step in with_results(steps):
            if isinstance(step, Repeat):
                yield step
            elif step.op in ("pass", "state"):
                self._bind(step, self._slots[step.attr])
            elif step.op == "pack":
                self._bind(step, memory.new_array(self.frame, len(step.args), None))
                yield from (make("put", [arg], (step.id, k)) for k, arg in enumerate(step.args))
            elif step.op not in AT_EACH_USE:
                yield step

    def _write_pieces(self, parts: list[list[Step]], roots: Sequence[Node]) -> None:
        """Values pass between pieces in the frame, whose words are reused to stay cached."""
        last_use = {a.id: k for k, part in enumerate(parts) for step in part for a in reads(step)}
        last_use.update((root.id, len(parts)) for root in roots)
        for arg in (arg for part in parts for step in part for arg in reads(step)):
            self.save(arg)
        spare: list[int] = []
        released: dict[int, list[int]] = defaultdict(list)
        frames = []
        for k, part in enumerate(parts):
            frame = pieces.start(self.frame)
            piece = self.beside(frame, frame.f.parameter(U64))
            piece._mask = piece.f.parameter(BOOL, self._mask.width if self._mask else self.f.lanes)
            repeats, piece.position = piece.f.parameter(F64), piece.f.parameter(U64)
            piece.repeats = self.repeats and repeats
            kept = [s for s in part if isinstance(s, Node) and last_use.get(s.id, k) > k]
            piece.run(regions(part, kept))
            for node in (node for node in kept if node.id in piece.values):
                piece.save(node, spare.pop() if node.varying and spare else None)
                released[last_use[node.id]] += [self.saved[node.id]] * node.varying
            spare += released.pop(k, [])
            frames.append(frame)
        context = [self.offset, self.active, self.repeats or literal(1, F64), self.position]
        pieces.call(self.frame, frames, context)


def with_results(steps: Sequence[Step]) -> Iterator[Step]:
    """The steps, with each loop's results straight after it."""
    results = defaultdict(list)
    for step in steps:
        if isinstance(step, Node) and step.op == "result":
            results[step.args[0].id].append(step)
    for step in steps:
        if isinstance(step, Repeat):
            yield step
            yield from (result for fold in step.folds for result in results[fold.id])
        elif step.op != "result":
            yield step


def _may_be_in_row(node: Node) -> bool:
    return node.op == "take" and node.varying and node.dtype != U32


def reads(step: Step) -> Sequence[Node]:
    """A row is read from its start, which is not an argument of every `take` in it."""
    if isinstance(step, Node) and _may_be_in_row(step):
        return [*step.args, memory.row_place(step.args[0])[0]]
    return step.args
