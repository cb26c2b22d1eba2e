"""The IR of a whole kernel: a loop over a block's vectors, which keeps the program's totals."""

from __future__ import annotations

from typing import NamedTuple

from ppl.backend.native.arithmetic import ALL_LANES, clamp, pick
from ppl.backend.native.body import Body, Shared
from ppl.backend.native.branches import regions
from ppl.backend.native.frame import Layout, Word
from ppl.backend.native.ir import PTR, Function, Reg, literal
from ppl.backend.native.jit import Target
from ppl.backend.program import Program
from ppl.backend.schedule import Scope, schedule
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.node import Node
from ppl.graph.ops import BOOL, F64, U64

_RUN = 4096
"""Sums are added up over this many samples, then added to the block's, to limit their rounding."""


class Source(NamedTuple):
    """`cost` is the work of one sample outside loops."""

    text: str
    callees: set[str]
    layout: Layout
    cost: float


class Totals(NamedTuple):
    """Where each kind starts in the array of totals. The sums of the current run come first."""

    sums: int
    maxima: int
    bins: list[int]
    end: int

    @classmethod
    def of(cls, program: Program, lanes: int) -> Totals:
        sums = len(program.sums) * lanes
        bins = [2 * sums + len(program.maxima) * GROUP_SIZE]
        for histogram in program.bins:
            bins.append(bins[-1] + 4 * histogram.size)
        return cls(sums, 2 * sums, bins[:-1], bins[-1])


def kernel_source(program: Program, target: Target) -> Source:
    f, scope = Function(target), schedule(program.roots)
    shared, totals = Shared(f, f.parameter(PTR)), Totals.of(program, target.lanes)
    _save_invariants(shared, scope)
    count, sums = shared.read(Word.COUNT), shared.read(Word.TOTALS, PTR)

    def vector(offset: Reg) -> None:
        left = f.cast("sitofp", f.op("sub", count, offset), F64)
        body = Body(shared, offset, f.op("fcmp olt", f.lane_numbers(F64), left))
        shared.write(Word.INNER_PASSES, literal(0, F64))
        body.run(regions(scope, program.roots))
        _keep_totals(body, program, totals)

    def carry(place: Reg) -> None:
        recent = f.at(sums, place)
        total = f.at(recent, totals.sums)
        f.store(f.op("fadd", f.load(total, F64, f.lanes), f.load(recent, F64, f.lanes)), total)
        f.store(f.splat(literal(0, F64)), recent)

    def run(start: Reg) -> None:
        f.count(start, f.op("llvm.umin", f.op("add", start, _RUN), count), f.lanes, vector)
        if program.sums:
            f.count(literal(0), literal(totals.sums), f.lanes, carry)

    f.count(literal(0), count, _RUN, run)
    return Source(f.text("kernel", literal(0)), f.callees, shared.layout, scope.cost)


def _save_invariants(shared: Shared, scope: Scope) -> None:
    """Computes what is the same all through the block."""
    body = Body(shared, literal(0), ALL_LANES)
    for node in scope.steps:
        if not isinstance(node, Node) or node.varying or node.op == "group":
            continue
        if all(arg.id in body.values for arg in node.args):
            body.node(node)
    for node in scope.steps:
        if isinstance(node, Node) and node.id in body.values and node.op != "const":
            word = shared.layout.reserve()
            shared.write(word, body.values[node.id])
            shared.saved[node.id] = word


def _keep_totals(body: Body, program: Program, totals: Totals) -> None:
    f, shared, inside = body.f, body.shared, body.active

    def place(index: int) -> Reg:
        return f.at(shared.read(Word.TOTALS, PTR), index)

    if program.undefined is not None:
        undefined = f.op("and", inside, body.value(program.undefined))

        def report() -> Reg:
            lane = f.call("llvm.cttz.i64", [f.bitmask(undefined), literal(True, BOOL)], U64)
            shared.write(Word.UNDEFINED, f.op("add", body.offset, lane))
            return literal(0)

        f.leave_if(f.any(undefined), report)
    row = f.at(shared.read(Word.COLUMNS, PTR), f.op("and", body.offset, shared.read(Word.KEEP)))
    for node in program.columns:
        f.store(f.splat(body.value(node)), row)
        row = f.at(row, shared.read(Word.COLUMN_STRIDE))
    for k, node in enumerate(program.sums):
        total, term = place(k * f.lanes), f.select(inside, body.value(node), 0)
        f.store(f.op("fadd", f.load(total, F64, f.lanes), term), total)
    for k, node in enumerate(program.maxima):
        most = f.at(place(totals.maxima + k * GROUP_SIZE), f.op("urem", body.offset, GROUP_SIZE))
        value = f.select(inside, body.value(node), -float("inf"))
        f.store(pick(f, "ogt", value, f.load(most, F64, f.lanes)), most)
    for start, bins in zip(totals.bins, program.bins, strict=True):
        index, weight, value = (body.value(node) for node in bins[:3])
        counted = f.bitmask(f.op("and", inside, f.op("fcmp une", weight, 0)))
        parts = clamp(f, index, literal(bins.size - 1)), weight, value
        buffers = [f.spill(f"argument {k}", part) for k, part in enumerate(parts)]
        f.routine("bin", [place(start), *buffers, counted], U64, 1)
