"""The IR of a whole kernel: a loop over the vectors of a block."""

from __future__ import annotations

from typing import NamedTuple

from ppl.backend.native.arithmetic import ALL_LANES
from ppl.backend.native.body import Body
from ppl.backend.native.frame import FINISHED, Frame, Layout, Word
from ppl.backend.native.idling import waved
from ppl.backend.native.ir import PTR, Function, Reg, Unit, literal
from ppl.backend.native.jit import Target
from ppl.backend.native.packing import STRETCH
from ppl.backend.native.stretches import write_stretch
from ppl.backend.native.totals import OUTPUT, Totals, outputs
from ppl.backend.program import Program
from ppl.backend.schedule import Step, schedule
from ppl.graph.node import Node
from ppl.graph.ops import F64


class Source(NamedTuple):
    """`cost` is the work of one sample outside loops."""

    unit: Unit
    layout: Layout
    totals: Totals
    cost: float


def kernel_source(program: Program, target: Target) -> Source:
    f = Function(target)
    frame = Frame(f, f.parameter(PTR), Layout())
    totals = Totals.reserve(program, frame.layout, f.lanes)
    scope = schedule(outputs(program, totals, f.lanes))
    invariant, steps = _split(scope.steps)
    saved, count = _save(frame, invariant, steps), frame.read(Word.COUNT)
    vectors = f.op("udiv", f.op("add", count, f.lanes - 1), f.lanes)

    def carry(word: Reg) -> None:
        """A stretch's sums are added up apart from the block's, to limit their rounding."""
        recent = f.at(frame.base, word)
        total = f.at(recent, totals.sums.start - totals.recent.start)
        f.store(f.op("fadd", f.load(total, F64, f.lanes), f.load(recent, F64, f.lanes)), total)
        f.store(f.splat(literal(0, F64)), recent)

    def stretch(start: Reg) -> None:
        end = f.op("llvm.umin", f.op("add", start, STRETCH // f.lanes), vectors)
        write_stretch(frame, steps, (start, end), waved(steps, invariant, program.lasting), saved)
        if program.sums:
            f.count(literal(totals.recent.start), literal(totals.recent.stop), f.lanes, carry)

    f.count(literal(0), vectors, STRETCH // f.lanes, stretch)
    return Source(f.unit(literal(FINISHED)), frame.layout, totals, scope.cost + program.cost)


def _split(steps: list[Step]) -> tuple[dict[int, Node], list[Step]]:
    """The nodes that are the same all through a block, by id, and the other steps."""
    invariant: dict[int, Node] = {}
    rest: list[Step] = []
    for step in steps:
        if (
            isinstance(step, Node)
            and _is_scalar(step)
            and all(a.id in invariant for a in step.args)
        ):
            invariant[step.id] = step
        else:
            rest.append(step)
    return invariant, rest


def _is_scalar(node: Node) -> bool:
    return not node.varying and node.op != "group" and node.dtype != OUTPUT


def _save(frame: Frame, invariant: dict[int, Node], users: list[Step]) -> dict[int, int]:
    """Computes the invariants, and gives the word of each that is used later.

    Reading one back costs no more than a spilled register, and is much quicker to compile.
    """
    body = Body(frame, literal(0), ALL_LANES)
    used = [arg for step in users for arg in step.args if arg.id in invariant]
    body.write(list(invariant.values()), used)
    for node in used:
        body.save(node)
    return body.saved
