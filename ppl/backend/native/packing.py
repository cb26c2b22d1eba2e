"""Columns, which hold a value for each sample of a stretch, and the routines that move lanes."""

from __future__ import annotations

from collections.abc import Callable

from ppl.backend.native.arithmetic import convert
from ppl.backend.native.frame import LINE, Frame
from ppl.backend.native.ir import BYTE, PTR, Function, Reg, literal
from ppl.graph.ops import BOOL, F64, U32, U64

STRETCH = 4096
"""The samples that a kernel takes through all its steps before it starts on more."""

_AT_ONCE = 4
_RANKS = 256


def new_column(frame: Frame) -> int:
    """Its first word. Columns are staggered, so as not to compete for the same cache sets."""
    return frame.layout.reserve(STRETCH + 9 * LINE)


def write(frame: Frame, word: int, offset: Reg, x: Reg) -> None:
    f = frame.f
    f.store(f.splat(x if x.dtype == F64 else convert(f, x, U64)), place(frame, word, offset))


def read(frame: Frame, word: int, offset: Reg, dtype: str) -> Reg:
    f = frame.f
    stored = f.load(place(frame, word, offset), F64 if dtype == F64 else U64, f.lanes)
    return convert(f, stored, dtype)


def place(frame: Frame, word: int, offset: Reg) -> Reg:
    """Of the vector that is `offset` samples into the block."""
    return frame.f.at(frame.address(word), frame.f.op("urem", offset, STRETCH))


def rank(f: Function, count: Reg) -> Reg:
    """For a positive count, a number from 16 up that rises with it, by 16 in each octave."""
    octaves = f.op("lshr", f.view(f.op("fadd", f.op("llvm.ceil", count), 1), U64), 48)
    return f.op("llvm.umin", f.op("sub", octaves, 1023 << 4), _RANKS - 1)


def by_rank_routine(f: Function) -> Reg:
    """Lists the lanes in the order of their ranks, by counting. Gives how many have rank 0."""
    ranks, lanes, out = f.parameter(PTR), f.parameter(U64), f.parameter(PTR)
    size = _RANKS * _AT_ONCE
    totals = f.buffer("totals", size // f.lanes)

    def each(visit: Callable[[Reg, Reg, Reg], None]) -> None:
        """Neighbouring lanes have totals of their own, so that none waits for the one before."""

        def some(first: Reg) -> None:
            lanes = [f.op("add", first, k) for k in range(_AT_ONCE)]
            words = [f.at(ranks, lane) for lane in lanes]
            own = [f.cast("zext", f.load(word, U32), U64) for word in words]
            for k, (lane, word, rank) in enumerate(zip(lanes, words, own, strict=True)):
                visit(lane, f.at(word, 1, U32), f.at(f.at(totals, rank, U32, _AT_ONCE), k, U32))

        f.count(literal(0), lanes, _AT_ONCE, some)

    def enrol(_: Reg, turn: Reg, total: Reg) -> None:
        f.store(before := f.load(total, U32), turn)
        f.store(f.op("add", before, 1), total)

    def start(k: Reg, before: Reg) -> list[Reg]:
        size = f.load(f.at(totals, k, U32), U32)
        f.store(before, f.at(totals, k, U32))
        return [f.op("add", k, 1), f.op("add", before, size)]

    def put(lane: Reg, turn: Reg, total: Reg) -> None:
        place = f.op("add", f.load(total, U32), f.load(turn, U32))
        f.store(f.cast("trunc", lane, U32), f.at(out, f.cast("zext", place, U64), U32))

    f.call("memset", [totals, literal(0, U32), literal(4 * size)], PTR)
    each(enrol)
    f.repeat([literal(0), literal(0, U32)], lambda k, _: f.op("icmp ult", k, size), start)
    each(put)
    return f.cast("zext", f.load(f.at(totals, _AT_ONCE, U32), U32), U64)


def survivors_routine(f: Function) -> Reg:
    """Lists the lanes whose bits are set, eight at a time, and sets the masks of as many."""
    masks, lanes, out = f.parameter(PTR), f.parameter(U64), f.parameter(PTR)
    rows = (bytes(k for k in range(8) if byte >> k & 1).ljust(8, b"\0") for byte in range(256))
    table = f.data("set_bits", b"".join(rows))

    def some(first: Reg, found: Reg) -> list[Reg]:
        mask = f.load(f.at(masks, f.op("udiv", first, f.lanes)), U64)
        byte = f.op("and", f.op("lshr", mask, f.op("urem", first, f.lanes)), 255)
        places = f.cast("zext", f.load(f.at(table, byte), BYTE, 8), U32)
        f.store(f.op("add", places, f.cast("trunc", first, U32)), f.at(out, found, U32))
        return [f.op("add", first, 8), f.op("add", found, f.op("llvm.ctpop", byte))]

    def fill(first: Reg) -> None:
        ones = f.op("shl", 1, f.op("llvm.umin", f.op("sub", found, first), f.lanes))
        f.store(f.op("sub", ones, 1), f.at(masks, f.op("udiv", first, f.lanes)))

    _, found = f.repeat([literal(0)] * 2, lambda first, _: f.op("icmp ult", first, lanes), some)
    f.store(f.splat(literal(0, U32), _AT_ONCE), f.at(out, found, U32))
    f.count(literal(0), found, f.lanes, fill)
    return found


def pack_routine(f: Function) -> Reg:
    """Moves the listed lanes to the front of `out`. It may read a few more of the list."""
    out, column, kept, count = (f.parameter(kind) for kind in (PTR, PTR, PTR, U64))

    def some(first: Reg) -> None:
        for k in range(_AT_ONCE):
            lane = f.cast("zext", f.load(f.at(f.at(kept, first, U32), k, U32), U32), U64)
            f.store(f.load(f.at(column, lane), U64), f.at(f.at(out, first), k))

    f.count(literal(0), count, _AT_ONCE, some)
    return literal(0)


def scatter_routine(f: Function) -> Reg:
    """Copies each lane of a column to its sample's place, in a block that begins at `start`."""
    out, column, numbers = (f.parameter(PTR) for _ in range(3))
    start, count, in_place = f.parameter(U64), f.parameter(U64), f.parameter(BOOL)

    def one(lane: Reg) -> None:
        home = f.op("urem", f.op("sub", f.load(f.at(numbers, lane), U64), start), STRETCH)
        f.store(f.load(f.at(column, lane), U64), f.at(out, home))

    def copy() -> Reg:
        f.call("memcpy", [out, column, f.op("mul", count, 8)], PTR)
        return literal(0)

    f.leave_if(in_place, copy)
    f.count(literal(0), count, 1, one)
    return literal(0)
