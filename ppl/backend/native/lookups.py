"""The routines of `graph.lookups`. Each is a short loop over whole vectors in memory."""

from __future__ import annotations

from collections.abc import Callable

from ppl.backend.native.arithmetic import inline
from ppl.backend.native.ir import BYTE, PTR, Function, Reg, literal
from ppl.graph.lookups import chosen, folded
from ppl.graph.ops import F64, U32, U64

DEPTH = 8
"""The most vectors that a routine is given."""

_AT_ONCE = 8


def row_starts(f: Function, row: Reg, terms: int, last: Reg) -> Reg:
    """Where each row starts, and never past `last`, in the low half of a word."""
    halves = f.view(f.op("llvm.fmuladd", row, terms, 2.0**52), U32)
    return f.op("llvm.umin", halves, f.cast("trunc", last, U32))


def polynomial_routine(f: Function, terms: str) -> Reg:
    """Replaces each x by a polynomial of it. `starts` are as from `row_starts`."""
    xs, vectors, starts, table = f.parameter(PTR), f.parameter(U64), *_pointers(f, 2)

    def row(lane: Reg, offset: int) -> Reg:
        return f.at(table, f.cast("zext", f.load(f.at(f.at(starts, lane), offset), U32), U64))

    return _polynomials(f, int(terms), xs, xs, vectors, row)


def _polynomials(
    f: Function, terms: int, out: Reg, xs: Reg, vectors: Reg, row: Callable[[Reg, int], Reg]
) -> Reg:
    """Gathers are slow on many processors, so each lane loads its row whole. Two lanes then share a
    register, which holds the lower half of both polynomials, and the upper half of both.
    """

    def halves(lane: Reg, offset: int) -> Reg:
        rows = [row(lane, offset + k) for k in (0, 1)]
        pair = f.load(f.at(f.at(xs, lane), offset), F64, 2)
        x, coefficients = f.shuffle(pair, pair, (0, 1, 0, 1)), []
        for column in range(0, terms, 4):
            a, b = (f.load(f.at(row, column), F64, 4) for row in rows)
            coefficients += [f.shuffle(a, b, (k, k + 4, k + 2, k + 6)) for k in (0, 1)]
        total = coefficients.pop()
        while coefficients:
            total = f.op("llvm.fmuladd", total, x, coefficients.pop())
        return total

    def some(lane: Reg) -> None:
        results = []
        for offset in range(0, _AT_ONCE, 4):
            power = f.load(f.at(f.at(xs, lane), offset), F64, 4)
            for _ in range(terms // 4):
                power = f.op("fmul", power, power)
            both = halves(lane, offset), halves(lane, offset + 2)
            lower, upper = (f.shuffle(*both, (k, k + 1, k + 4, k + 5)) for k in (0, 2))
            results.append(f.op("llvm.fmuladd", upper, power, lower))
        f.store(f.joined(results), f.at(out, lane))

    f.count(literal(0), f.op("mul", vectors, f.lanes), _AT_ONCE, some)
    return literal(0)


def spline_routine(f: Function, shift: str) -> Reg:
    """`table` is where the cell would be whose number is 0."""
    out, vectors, bits, table = f.parameter(PTR), f.parameter(U64), *_pointers(f, 2)
    xs, place = f.buffer("folded", DEPTH + 1), int(shift) - 40

    def some(lane: Reg) -> None:
        f.store(inline(f, folded, [f.load(f.at(bits, lane), U64, _AT_ONCE)])[0], f.at(xs, lane))

    def row(lane: Reg, offset: int) -> Reg:
        """From its sixth byte on, the usual x has its cell's address, but for a mask."""
        word = f.load(f.at(f.at(xs, lane), 8 * offset + 5, BYTE), U32)
        cell = f.cast("zext", f.op("and", word, (1 << 23) - (1 << place)), U64)
        return f.at(table, f.op("lshr", f.op("shl", cell, 5), place), BYTE)

    f.count(literal(0), f.op("mul", vectors, f.lanes), _AT_ONCE, some)
    return _polynomials(f, 4, out, xs, vectors, row)


def steps_routine(f: Function) -> Reg:
    out, vectors, (bits, table), shift = _arguments(f)
    cuts = f.at(table, f.op("shl", 2, f.op("sub", 64, shift)))

    def place(word: Reg) -> Reg:
        cell = f.op("lshr", word, shift)
        early = f.cast("zext", f.op("icmp ult", word, f.load(f.at(cuts, cell), U64)), U64)
        return f.at(table, f.op("add", f.op("add", cell, cell), early))

    return _by_lane(f, out, vectors, bits, place)


def stairs_routine(f: Function) -> Reg:
    """The first step is taken without a branch, since that one is hard to predict."""
    out, vectors, (bits, table), shift = _arguments(f)
    pairs = f.at(table, f.op("shl", 1, f.op("sub", 63, shift)))

    def place(word: Reg) -> Reg:
        def is_past(k: Reg) -> Reg:
            return f.op("icmp ult", f.load(f.at(pairs, k, U64, 2), U64), word)

        def search() -> Reg:
            return f.repeat([second], is_past, lambda k: [f.op("add", k, 1)])[0]

        first = f.cast("zext", f.load(f.at(table, f.op("lshr", word, shift), U32), U32), U64)
        second = f.op("add", first, f.cast("zext", is_past(first), U64))
        return f.at(f.at(pairs, f.when(is_past(second), search, second, rare=True), U64, 2), 1)

    return _by_lane(f, out, vectors, bits, place)


def choice_routine(f: Function) -> Reg:
    out, vectors, (bits, table), size = _arguments(f)
    size, places = f.splat(size, _AT_ONCE), f.buffer("places", DEPTH)

    def some(lane: Reg) -> None:
        (place,) = inline(f, chosen, [f.load(f.at(bits, lane), U64, _AT_ONCE), size])
        f.store(place, f.at(places, lane))

    f.count(literal(0), f.op("mul", vectors, f.lanes), _AT_ONCE, some)
    return _by_lane(f, out, vectors, places, lambda place: f.at(table, place))


def _by_lane(f: Function, out: Reg, vectors: Reg, bits: Reg, place: Callable[[Reg], Reg]) -> Reg:
    """Finds entries one at a time, which takes fewer instructions than doing so in vectors."""

    def some(first: Reg) -> None:
        for lane in range(0, _AT_ONCE, 4):
            words = (f.load(f.at(f.at(bits, first), lane + k), U64) for k in range(4))
            f.store(f.vector_of([f.load(place(x)) for x in words]), f.at(f.at(out, first), lane))

    f.count(literal(0), f.op("mul", vectors, f.lanes), _AT_ONCE, some)
    return literal(0)


def _arguments(f: Function) -> tuple[Reg, Reg, list[Reg], Reg]:
    return f.parameter(PTR), f.parameter(U64), _pointers(f, 2), f.parameter(U64)


def _pointers(f: Function, count: int) -> list[Reg]:
    return [f.parameter(PTR) for _ in range(count)]
