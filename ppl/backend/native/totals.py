"""A program's outputs, as steps that are scheduled as soon as their values are known."""

from __future__ import annotations

import math
from typing import NamedTuple

from ppl.backend.native.arithmetic import clamp, raise_to
from ppl.backend.native.frame import UNDEFINED, Frame, Layout, Word
from ppl.backend.native.ir import PTR, Reg, literal
from ppl.backend.program import Program
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.node import Node, make
from ppl.graph.ops import BOOL, F64, U64

OUTPUT = "output"
"""The type of such a step."""


class Totals(NamedTuple):
    """The words that totals are kept in. A sum has a vector in `recent` and one in `sums`."""

    recent: slice
    sums: slice
    maxima: slice
    bins: list[slice]

    @classmethod
    def reserve(cls, program: Program, layout: Layout, lanes: int) -> Totals:
        sizes = [len(program.sums) * lanes] * 2 + [len(program.maxima) * GROUP_SIZE]
        sizes += [4 * bins.size for bins in program.bins]
        recent, sums, maxima, *bins = (slice(start := layout.reserve(n), start + n) for n in sizes)
        return cls(recent, sums, maxima, bins)


def outputs(program: Program, totals: Totals, lanes: int) -> list[Node]:
    def each(op: str, nodes: tuple[Node, ...], first: int, stride: int) -> list[Node]:
        return [make(op, [node], first + k * stride, OUTPUT) for k, node in enumerate(nodes)]

    if any(bins.size < 1 for bins in program.bins):
        raise ValueError("a histogram needs at least one row")
    histograms = zip(program.bins, totals.bins, strict=True)
    return [
        *each("column", program.columns, 0, 1),
        *each("sum", program.sums, totals.recent.start, lanes),
        *each("greatest", program.maxima, totals.maxima.start, GROUP_SIZE),
        *(make("bin", bins[:3], (words.start, bins.size), OUTPUT) for bins, words in histograms),
        *each("undefined", () if program.undefined is None else (program.undefined,), 0, 0),
    ]


def lanes_inside(frame: Frame, offset: Reg) -> Reg:
    """Marks the lanes before the block's end."""
    f = frame.f
    left = f.cast("sitofp", f.op("sub", frame.read(Word.COUNT), offset), F64)
    return f.op("fcmp olt", f.lane_numbers(F64), left)


def write_output(frame: Frame, node: Node, args: list[Reg], offset: Reg) -> None:
    f = frame.f

    def term(outside: Reg) -> Reg:
        """Only a block's last vector needs a mask."""
        value = f.splat(args[0])
        partial = f.op("icmp ugt", f.op("add", offset, f.lanes), frame.read(Word.COUNT))
        return f.when(
            partial, lambda: f.select(lanes_inside(frame, offset), value, outside), value, rare=True
        )

    match node.op:
        case "column":
            row = f.op("mul", frame.constant(node.attr), frame.read(Word.COLUMN_STRIDE))
            place = f.op("add", row, f.op("and", offset, frame.read(Word.KEEP)))
            f.store(f.splat(args[0]), f.at(frame.read(Word.COLUMNS, PTR), place))
        case "sum":
            frame.add(node.attr, term(literal(0, F64)))
        case "greatest":
            most = f.at(frame.address(node.attr), f.op("urem", offset, GROUP_SIZE))
            raise_to(f, most, term(literal(-math.inf, F64)))
        case "bin":
            (word, size), (index, weight, value) = node.attr, args
            counted = f.op("and", lanes_inside(frame, offset), f.op("fcmp une", weight, 0))
            parts = clamp(f, index, frame.constant(size - 1)), weight, value
            buffers = [f.spill(f"argument {k}", part) for k, part in enumerate(parts)]
            f.routine("bin", [frame.address(word), *buffers, f.bitmask(counted)], U64, 1)
        case "undefined":
            undefined = term(literal(False, BOOL))

            def report() -> Reg:
                lane = f.first_bit(f.bitmask(undefined))
                frame.write(Word.UNDEFINED_AT, f.op("add", offset, lane))
                return Reg(str(UNDEFINED), U64)

            f.leave_if(f.any(undefined), report)
