"""Code for a scope of a kernel: the nodes that read the frame, and the loops."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ppl.backend import limits
from ppl.backend.native.arithmetic import Arithmetic, clamp, convert, pick
from ppl.backend.native.branches import Region, regions
from ppl.backend.native.frame import ROW, Layout, Store, Word
from ppl.backend.native.ir import PTR, Function, Reg, literal, symbol
from ppl.backend.schedule import Repeat
from ppl.errors import ModelError, Span
from ppl.graph.lanes import GROUP_SIZE, SAMPLE
from ppl.graph.loops import ARRAY, PASS_LIMIT, Slot
from ppl.graph.node import Node, Table, number
from ppl.graph.ops import F64, U32, U64

_FIRST_LENGTH = 64


class Array(NamedTuple):
    """Position k of every lane is one vector, k vectors after the address in word `pointer`."""

    pointer: int
    store: Store


@dataclass
class Shared:
    """What all the scopes of a kernel have in common.

    `saved` gives the word of each node that is the same all through a block. Reading it back at
    each use costs no more than a spilled register, and is much quicker to compile.
    """

    f: Function
    frame: Reg
    layout: Layout = field(default_factory=Layout)
    saved: dict[int, int] = field(default_factory=dict)

    def read(self, word: int, dtype: str = U64) -> Reg:
        return self.f.load(self.f.at(self.frame, int(word)), dtype)

    def write(self, word: int, value: Reg) -> None:
        self.f.store(value, self.f.at(self.frame, int(word)))

    def add(self, word: int, amount: Reg) -> Reg:
        total = self.f.op("fadd", self.read(word, F64), amount)
        self.write(word, total)
        return total

    def exit_if(self, condition: Reg, outcome: Callable[[], ModelError] | Store) -> None:
        self.layout.exits.append(outcome)
        self.f.leave_if(self.f.any(condition), lambda: literal(len(self.layout.exits)))


class Body(Arithmetic):
    """One scope, for the vector that is `offset` samples into the block.

    `repeats` is how often the loops around it are known to run it, or None outside any loop.
    """

    def __init__(
        self, shared: Shared, offset: Reg, active: Reg, repeats: Reg | None = None
    ) -> None:
        super().__init__(shared.f, {}, active)
        self.shared, self.offset, self.repeats = shared, offset, repeats
        self.arrays: dict[int, Array] = {}
        self._slots: dict[Slot, Reg | Array] = {}
        self._finals: dict[int, dict[Slot, Reg | Array]] = {}
        self._rows: dict[int, list[Node]] = {}

    def value(self, node: Node) -> Reg:
        if node.id in self.shared.saved:
            return self.shared.read(self.shared.saved[node.id], node.dtype)
        return self.values[node.id]

    def run(self, region: Region) -> None:
        rows = defaultdict(list)
        for step in region.steps:
            if isinstance(step, Node) and step.op == "take" and step.varying and step.dtype != U32:
                rows[step.attr, _base_and_offset(step.args[0])[0].id].append(step)
        for takes in rows.values():
            if len(takes) > 1:
                self._rows.update((take.id, takes) for take in takes)
        super().run(region)

    def node(self, node: Node) -> None:
        if node.id in self.shared.saved:
            return
        result: Reg | Array
        match node.op:
            case "pass" | "state":
                result = self._slots[node.attr]
            case "result":
                result = self._finals[node.args[0].id][node.attr]
            case "pack":
                result = self._new_array(len(node.args), None)
                for position, arg in enumerate(node.args):
                    self._put(result, literal(position), self.value(arg))
            case "sort":
                result = self._sorted(self.arrays[node.args[0].id], self.value(node.args[1]))
            case "load":
                result = self._element(self.arrays[node.args[0].id], self.value(node.args[1]))
            case "take" if node.id in self._rows:
                return self._take_rows(self._rows[node.id])
            case _:
                return super().node(node)
        if isinstance(result, Array):
            self.arrays[node.id] = result
        else:
            self.values[node.id] = result

    def compute(self, node: Node, args: list[Reg]) -> Reg:
        f, shared = self.f, self.shared
        match node.op:
            case "sample":
                return f.op("add", self._first(), f.lane_numbers())
            case "group":
                return f.op("udiv", self._first(), GROUP_SIZE)
            case "parameter":
                word = shared.layout.parameters[node.attr, node.dtype] = shared.layout.reserve()
                return shared.read(word, node.dtype)
            case "philox" if node.args[4] is SAMPLE and all(arg.width == 1 for arg in args[:4]):
                bits = f.routine("philox_pairs", [*args[:4], self._first()], U64)
                return (
                    f.shuffle(bits, bits, (k & ~1 for k in range(f.lanes))) if node.attr else bits
                )
            case "philox":
                bits = f.routine(f"philox_lanes-{node.attr}", [f.splat(arg) for arg in args], U64)
                return (
                    bits if node.varying else f.emit(f"extractelement {f.typed(bits)}, i32 0", U64)
                )
            case "partner" if node.varying:
                return f.shuffle(args[0], args[0], (lane ^ 1 for lane in range(f.lanes)))
            case "partner":
                return args[0]
            case "take":
                return self._take(node.attr, args[0])
            case "take_lanes":
                return self._take_lanes(node.attr, args[0])
            case "input":
                return self._given(args[0])
            case "special":
                f.callees.add(name := f"scipy-{node.attr}-{len(args)}")
                return self.lane_by_lane(symbol(name), args, [literal(0, U32)])
        return super().compute(node, args)

    def _first(self) -> Reg:
        return self.f.op("add", self.shared.read(Word.START), self.offset)

    # Tables

    def _table(self, table: Table) -> tuple[Reg, Reg]:
        layout = self.shared.layout
        if table not in layout.tables:
            layout.tables[table] = layout.reserve(2)
        return self.shared.read(layout.tables[table], PTR), self.shared.read(
            layout.tables[table] + 1
        )

    def _take(self, table: Table, index: Reg) -> Reg:
        pointer, last = self._table(table)
        return self._gather(pointer, clamp(self.f, index, last), table.values.dtype.name)

    def _gather(self, pointer: Reg, index: Reg, dtype: str) -> Reg:
        f = self.f
        if index.width == 1:
            return f.load(f.at(pointer, index, dtype), dtype)
        return f.routine(f"gather-{dtype}", [pointer, f.spill("indices", index)], dtype)

    def _padded(self, table: Table, index: Reg, padding: int) -> tuple[Reg, Reg]:
        """A start for reading `padding` entries on, each as if clamped: the padding has the last."""
        pointer, last = self._table(table)
        index = clamp(self.f, self.f.op("add", index, padding), self.f.op("add", last, padding))
        return self.f.at(pointer, -padding, table.values.dtype.name), index

    def _take_rows(self, takes: list[Node]) -> None:
        f, offsets = self.f, [_base_and_offset(take.args[0])[1] for take in takes]
        base = self.value(_base_and_offset(takes[0].args[0])[0])
        pointer, index = self._padded(takes[0].attr, base, ROW)
        low, out = min(offsets), f.buffer("rows", ROW)
        args = [f.at(pointer, low), f.spill("indices", index), out]
        f.routine(f"gather_rows-{(max(offsets) - low) // 2 * 2 + 2}", args, U64, 1)
        for take, offset in zip(takes, offsets, strict=True):
            self.values[take.id] = f.load(
                f.at(out, offset - low, F64, f.lanes), take.dtype, f.lanes
            )

    def _take_lanes(self, table: Table, offset: Reg) -> Reg:
        f, dtype = self.f, table.values.dtype.name
        index = f.op("add", offset, f.op("urem", self.offset, GROUP_SIZE))
        if index.width > 1:
            return self._take(table, f.op("add", index, f.lane_numbers()))
        return f.load(f.at(*self._padded(table, index, GROUP_SIZE), dtype), dtype, f.lanes)

    def _given(self, row: Reg) -> Reg:
        f, read = self.f, self.shared.read
        self.shared.layout.reads_given = True
        row = convert(f, clamp(f, row, read(Word.GIVEN_LAST_ROW)), U64)
        pointer, start = (
            f.at(read(Word.GIVEN, PTR), self.offset),
            f.op("mul", row, read(Word.GIVEN_STRIDE)),
        )
        if start.width == 1:
            return f.load(f.at(pointer, start), F64, f.lanes)
        return self._gather(pointer, convert(f, f.op("add", start, f.lane_numbers()), U32), F64)

    # Arrays

    def _new_array(self, length: int, span: Span | None) -> Array:
        layout = self.shared.layout
        layout.stores.append(Store(layout.reserve(), [layout.reserve()], max(length, 1), span))
        return Array(layout.stores[-1].pointers[0], layout.stores[-1])

    def _put(self, array: Array, position: Reg, value: Reg) -> None:
        f = self.f
        place = f.at(self.shared.read(array.pointer, PTR), position, F64, f.lanes)
        f.store(f.splat(convert(f, value, F64)), place)

    def _element(self, array: Array, position: Reg) -> Reg:
        f, pointer = self.f, self.shared.read(array.pointer, PTR)
        position = clamp(f, position, self.shared.read(array.store.word))
        if position.width == 1:
            return f.load(f.at(pointer, position, F64, f.lanes), F64, f.lanes)
        index = f.op("add", f.op("mul", position, f.lanes), f.lane_numbers(U32))
        return self._gather(pointer, index, F64)

    def _sorted(self, array: Array, length: Reg) -> Array:
        f, read = self.f, self.shared.read
        result = Array(self.shared.layout.reserve(), array.store)
        array.store.pointers.append(result.pointer)
        length = clamp(f, length, f.op("add", read(array.store.word), 1))
        lengths = f.splat(f.select(self.active, length, 0))
        f.routine("sort", [read(array.pointer, PTR), read(result.pointer, PTR), lengths], U64, 1)
        return result

    # Loops

    def loop(self, loop: Repeat) -> None:
        f, shared = self.f, self.shared
        count = convert(f, self.value(loop.count), F64)
        counted = number(loop.until) == 0
        masked = not counted or count.width > 1
        repeats = self._check_count(loop, count, masked) if counted else self.repeats
        length = number(loop.count) if counted else None
        length = math.ceil(length) if length and 0 < length <= PASS_LIMIT else _FIRST_LENGTH
        records = {
            slot: self._new_array(length, loop.span)
            for slot, state in loop.states.items()
            if state.dtype == ARRAY
        }
        carried = {slot: state for slot, state in loop.states.items() if slot not in records}

        def goes_on(done: Reg, _: Reg, active: Reg, *states: Reg) -> Reg:
            return f.any(active) if masked else f.op("fcmp olt", done, count)

        def one_pass(done: Reg, lane_passes: Reg, active: Reg, *states: Reg) -> list[Reg]:
            if not counted:
                endless = functools.partial(limits.endless, loop.span, PASS_LIMIT)
                shared.exit_if(f.op("fcmp oge", done, PASS_LIMIT), endless)
            slots = {
                Slot(loop.folds[0].attr.loop, 0): done,
                **dict(zip(carried, states, strict=True)),
            }
            inner = self._inner(loop, active if masked else self.active, repeats, slots | records)
            for slot, array in records.items():
                position = f.cast("fptosi", done, U64)
                shared.exit_if(
                    f.op("icmp ugt", position, shared.read(array.store.word)), array.store
                )
                self._put(array, position, inner.value(loop.states[slot].next))
            after = [f.splat(convert(f, inner.value(s.next), s.dtype)) for s in carried.values()]
            done = f.op("fadd", done, 1)
            if not masked:
                return [done, lane_passes, active, *after]
            after = [f.select(active, new, old) for new, old in zip(after, states, strict=True)]
            lane_passes = f.op("add", lane_passes, self._population(active))
            stays = f.op("and", f.op("fcmp olt", done, count), f.negation(inner.value(loop.until)))
            return [done, lane_passes, f.op("and", active, stays), *after]

        active = f.op("and", self.active, f.op("fcmp ogt", count, 0)) if masked else literal(0)
        initial = [f.splat(convert(f, self.value(s.initial), s.dtype)) for s in carried.values()]
        done, lane_passes, _, *states = f.repeat(
            [literal(0, F64), literal(0), active, *initial], goes_on, one_pass
        )
        passes = f.cast("sitofp", lane_passes if masked else self._population(self.active), F64)
        shared.add(
            Word.WORK,
            f.op("fmul", passes, f.op("fmul", loop.body.cost, literal(1, F64) if masked else done)),
        )
        if self.repeats is not None:
            self._check_nested(loop, shared.add(Word.INNER_PASSES, done))
        finals: dict[Slot, Reg | Array] = {**dict(zip(carried, states, strict=True)), **records}
        self._finals.update((fold.id, finals) for fold in loop.folds)

    def _inner(
        self, loop: Repeat, active: Reg, repeats: Reg | None, slots: dict[Slot, Reg | Array]
    ) -> Body:
        """Writes one pass."""
        inner = Body(self.shared, self.offset, active, repeats or literal(1, F64))
        inner._slots, inner._finals = slots, dict(self._finals)
        for node in loop.body.captured:
            if node.id in self.arrays:
                inner.arrays[node.id] = self.arrays[node.id]
            elif node.id in self.values:
                inner.values[node.id] = self.values[node.id]
        inner.run(regions(loop.body, [loop.until, *(state.next for state in loop.states.values())]))
        return inner

    def _check_count(self, loop: Repeat, count: Reg, masked: bool) -> Reg | None:
        """Refuses a loop that is bound to be too long. Gives the `repeats` of its body."""
        f = self.f
        too_long = f.op("fcmp ogt", count, PASS_LIMIT)
        error = functools.partial(limits.too_long, loop.span, PASS_LIMIT)
        self.shared.exit_if(f.op("and", self.active, too_long) if masked else too_long, error)
        if masked:
            return self.repeats
        if self.repeats is None:
            return count
        repeats = f.op("fmul", self.repeats, pick(f, "ogt", count, 0))
        self._check_nested(loop, repeats)
        return repeats

    def _check_nested(self, loop: Repeat, passes: Reg) -> None:
        error = functools.partial(limits.too_nested, loop.span, limits.NESTED_PASS_LIMIT)
        self.shared.exit_if(self.f.op("fcmp ogt", passes, limits.NESTED_PASS_LIMIT), error)

    def _population(self, mask: Reg) -> Reg:
        return self.f.op("llvm.ctpop", self.f.bitmask(mask))


def _base_and_offset(index: Node) -> tuple[Node, int]:
    """An integer index as a node plus a small constant."""
    if index.op == "add" and index.dtype != F64:
        for base, offset in index.args, index.args[::-1]:
            if offset.op == "const" and offset.attr < ROW:
                return base, offset.attr
    return index, 0
