"""The routines that kernels call, by name."""

from __future__ import annotations

import math
from collections.abc import Callable

from ppl.backend.functions import FORMULAS
from ppl.backend.native import generator, jit, lookups, packing, totals
from ppl.backend.native.arithmetic import inline, keep_extreme, pick
from ppl.backend.native.ir import PTR, Function, Reg, Unit, literal
from ppl.graph.ops import BOOL, F64, U32, U64

NOTHING = literal(0)


def source(name: str, target: jit.Target) -> Unit:
    """In a routine's name, the words after the first are its options."""
    f = Function(target)
    kind, *options = name.split("-")
    if kind in FORMULAS:
        arity = FORMULAS[kind].__code__.co_argcount
        (result,) = inline(f, FORMULAS[kind], [f.parameter(F64, f.lanes) for _ in range(arity)])
    else:
        result = _ROUTINES[kind](f, *options)
    return f.unit(result)


def _scalar(f: Function, formula: str) -> Reg:
    return inline(f, FORMULAS[formula], [f.parameter(F64)])[0]


def _addresses(f: Function, dtype: str) -> list[Reg]:
    """From parameters for a table and for its indices. Gathers are slow on many processors."""
    table, indices = f.parameter(PTR), f.parameter(PTR)
    lanes = (f.load(f.at(indices, lane, U32), U32) for lane in range(f.lanes))
    return [f.at(table, f.cast("zext", index, U64), dtype) for index in lanes]


def _gather(f: Function, dtype: str) -> Reg:
    return f.vector_of([f.load(address, dtype) for address in _addresses(f, dtype)])


def _gather_rows(f: Function, length: str) -> Reg:
    """Writes `table[i]`, `table[i + 1]`, ... as vectors, loading two neighbours at a time."""
    addresses, out = _addresses(f, F64), f.parameter(PTR)

    for column in range(0, int(length), 2):
        pairs = [f.load(f.at(address, column), F64, 2) for address in addresses]
        even, odd = f.joined(pairs[0::2]), f.joined(pairs[1::2])
        for k in range(min(int(length) - column, 2)):
            picks = (lane // 2 * 2 + k + lane % 2 * f.lanes for lane in range(f.lanes))
            f.store(f.shuffle(even, odd, picks), f.at(out, column + k, F64, f.lanes))
    return NOTHING


def _bin(f: Function) -> Reg:
    rows, indices, weights, values = (f.parameter(PTR) for _ in range(4))

    def one(lane: Reg) -> None:
        row = f.at(rows, f.load(f.at(indices, lane, U32), U32), F64, 4)
        weight, value = f.load(f.at(weights, lane)), f.splat(f.load(f.at(values, lane)), 2)
        terms = f.op("fmul", weight, f.shuffle(f.splat(literal(1, F64), 2), value, (0, 2)))
        f.store(f.op("fadd", f.load(row, F64, 2), terms), row)
        signed = f.op("fmul", value, f.vector([-1, 1], F64))
        keep_extreme(f, f.at(row, 2), signed, "ogt")

    f.each_lane(f.parameter(U64), one)
    return NOTHING


def _sort(f: Function) -> Reg:
    """Batcher's merge exchange (Knuth, algorithm 5.2.2M), which sorts all lanes at once."""
    source, out, lengths = f.parameter(PTR), f.parameter(PTR), f.parameter(U32, f.lanes)
    size = f.cast("zext", f.call(f"llvm.vector.reduce.umax.v{f.lanes}i32", [lengths], U32), U64)

    def row(array: Reg, i: Reg) -> Reg:
        return f.at(array, i, F64, f.lanes)

    def copy(i: Reg, undefined: Reg) -> list[Reg]:
        inside = f.op("icmp slt", f.cast("trunc", i, U32), lengths)
        x = f.select(inside, f.load(row(source, i), F64, f.lanes), math.inf)
        f.store(x, row(out, i))
        return [f.op("add", i, 1), f.select(f.op("fcmp uno", x, x), x, undefined)]

    def exchange(i: Reg, d: Reg) -> Reg:
        places = row(out, i), row(out, f.op("add", i, d))
        a, b = (f.load(place, F64, f.lanes) for place in places)
        f.store(pick(f, "olt", a, b), places[0])
        f.store(pick(f, "ogt", b, a), places[1])
        return NOTHING

    def sweep(p: Reg, d: Reg, r: Reg) -> None:
        def visit(i: Reg) -> None:
            f.when(f.op("icmp eq", f.op("and", i, p), r), lambda: exchange(i, d), NOTHING, False)

        f.count(literal(0), f.op("sub", size, d), 1, visit)

    def merge(p: Reg) -> list[Reg]:
        def halve(q: Reg) -> list[Reg]:
            sweep(p, f.op("sub", q, p), p)
            return [f.op("lshr", q, 1)]

        sweep(p, p, literal(0))
        f.repeat([top], lambda q: f.op("icmp ugt", q, p), halve)
        return [f.op("lshr", p, 1)]

    def spread(i: Reg) -> None:
        x = f.load(row(out, i), F64, f.lanes)
        f.store(f.select(f.op("fcmp uno", undefined, undefined), undefined, x), row(out, i))

    start = [literal(0), f.splat(literal(0, F64))]
    _, undefined = f.repeat(start, lambda i, _: f.op("icmp ult", i, size), copy)
    zeros = f.call("llvm.ctlz.i64", [f.op("or", size, 1), literal(True, BOOL)], U64)
    top = f.op("lshr", 1 << 63, zeros)
    f.repeat([top], lambda p: f.op("icmp ne", p, 0), merge)
    f.count(literal(0), size, 1, spread)
    return NOTHING


_ROUTINES: dict[str, Callable[..., Reg]] = {
    "scalar": _scalar,
    "random_bits": generator.fill_routine,
    "moved_random_bits": generator.moved_routine,
    "bits_by_pass": generator.passes_routine,
    "bits_by_lane": generator.lanes_routine,
    "aes_round": generator.round_routine,
    "polynomial": lookups.polynomial_routine,
    "spline": lookups.spline_routine,
    "steps": lookups.steps_routine,
    "stairs": lookups.stairs_routine,
    "choice": lookups.choice_routine,
    "gather": _gather,
    "gather_rows": _gather_rows,
    "by_rank": packing.by_rank_routine,
    "survivors": packing.survivors_routine,
    "pack": packing.pack_routine,
    "scatter": packing.scatter_routine,
    "cut": totals.cut_routine,
    "bin": _bin,
    "sort": _sort,
}
