"""Code for the nodes that need nothing but their arguments."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Sequence

from ppl.backend.functions.parts import ROUNDER
from ppl.backend.native.branches import Region, regions
from ppl.backend.native.ir import Function, Reg, literal, symbol
from ppl.backend.schedule import Repeat, expand
from ppl.graph.lanes import given
from ppl.graph.node import Node, Value, make, number
from ppl.graph.ops import BOOL, F64, OPS, U32, U64
from ppl.graph.walk import order

ALL_LANES = literal(True, BOOL)


class Arithmetic:
    """Writes a scope's steps into `f`. Lanes outside `active` may get any value."""

    def __init__(self, f: Function, values: dict[int, Reg], mask: Reg | None = None) -> None:
        self.f, self.values, self._mask = f, values, mask

    @property
    def active(self) -> Reg:
        return self._mask or ALL_LANES

    def value(self, node: Node) -> Reg:
        return self.values[node.id]

    def run(self, region: Region) -> None:
        for step in region.steps:
            if isinstance(step, Repeat):
                self.loop(step)
            elif (step.id, 1) in region.sides or (step.id, 2) in region.sides:
                self.values[step.id] = self._branching(step, region)
            elif step.id not in self.values:
                self.node(step)

    def loop(self, loop: Repeat) -> None:
        raise TypeError("a routine's formula cannot loop")

    def node(self, node: Node) -> None:
        self.values[node.id] = self.compute(node, [self.value(arg) for arg in node.args])

    def compute(self, node: Node, args: list[Reg]) -> Reg:
        f = self.f
        match node.op:
            case "const":
                return literal(node.attr, node.dtype)
            case "where":
                return f.select(*args)
            case "negative" if node.dtype == F64:
                return f.emit(f"fneg {f.typed(args[0])}", *args[0][1:])
            case "negative":
                return f.op("sub", 0, *args)
            case "invert":
                return f.negation(*args)
            case "equal" | "not_equal" if args[0].dtype == BOOL:
                differ = f.op("xor", *args)
                return f.negation(differ) if node.op == "equal" else differ
            case "minimum" | "maximum":
                return self._extreme(node, *args)
            case "smaller" | "larger":
                return pick(f, "olt" if node.op == "smaller" else "ogt", *args)
            case "left_shift" | "right_shift":
                return self._shift(node, *args)
            case "astype":
                return convert(f, args[0], node.dtype)
            case "view":
                return f.view(args[0], node.dtype)
            case "join":
                high, low = (f.splat(arg) for arg in args)
                words = f.view(f.interleaved(low, high), U64)
                return words if node.varying else f.lane(words, 0)
            case "libm":
                return self.lane_by_lane(node.attr, args)
            case "by_lane":
                f.callees.add(name := f"scalar-{node.attr}")
                return self.lane_by_lane(symbol(name), args)
        row = OPS[node.op]
        if row.ir:
            return f.op(row.ir.split("|")[0 if args[0].dtype == F64 else -1], *args)
        return self._function(node, args)

    def lane_by_lane(self, name: str, args: Sequence[Reg], extra: Sequence[Reg] = ()) -> Reg:
        """Calls a C function of doubles, in the active lanes only."""
        f = self.f
        if all(arg.width == 1 for arg in args):
            return f.call(name, [*args, *extra], F64)
        buffers = [f.spill(f"argument {k}", arg) for k, arg in enumerate(args)]

        def one(lane: Reg) -> None:
            scalars = [f.load(f.at(buffer, lane)) for buffer in buffers]
            f.store(f.call(name, [*scalars, *extra], F64), f.at(buffers[0], lane))

        f.each_lane(f.bitmask(self.active), one)
        return f.load(buffers[0], F64, f.lanes)

    def on_vectors(self, routine: str, args: Sequence[Reg], dtype: str) -> Reg:
        """Calls a routine that takes whole vectors. Scalars in give a scalar out."""
        f = self.f
        result = f.routine(routine, [f.splat(arg) for arg in args], dtype)
        return result if any(arg.width > 1 for arg in args) else f.lane(result, 0)

    def _function(self, node: Node, args: list[Reg]) -> Reg:
        libm = OPS[node.op].libm
        if libm and all(arg.width == 1 for arg in args):
            return self.lane_by_lane(libm, args)
        return self.on_vectors(node.op, args, F64)

    def _extreme(self, node: Node, a: Reg, b: Reg) -> Reg:
        f, least = self.f, node.op == "minimum"
        if node.dtype != F64:
            return f.op("llvm.umin" if least else "llvm.umax", a, b)
        known = [c is not None and c == c for c in map(number, node.args)]
        a, b = f.alike(b, a) if known[1] else f.alike(a, b)
        unless_nan = pick(f, "olt" if least else "ogt", a, b)
        return unless_nan if any(known) else f.select(f.op("fcmp uno", a, a), a, unless_nan)

    def _shift(self, node: Node, x: Reg, by: Reg) -> Reg:
        """Shifting by the whole width or more gives zero, where LLVM leaves it undefined."""
        f, bits, known = self.f, 32 if node.dtype == U32 else 64, number(node.args[1])
        instruction = str(OPS[node.op].ir)
        if known is not None and known < bits:
            return f.op(instruction, x, known)
        return f.select(
            f.op("icmp ult", by, bits), f.op(instruction, x, f.op("and", by, bits - 1)), 0
        )

    def _branching(self, node: Node, region: Region) -> Reg:
        """A `where` that computes a side only if some active lane takes it."""
        f, before, outer, condition = self.f, self._mask, self.active, self.value(node.args[0])
        plain = [self.value(node.args[k]) for k in (1, 2) if (node.id, k) not in region.sides]
        width = f.lanes if node.varying else 1
        result = f.splat(plain[0] if plain else literal(0, node.dtype), width)
        for k in (1, 2):
            if side := region.sides.get((node.id, k)):
                taken = condition if k == 1 else f.negation(condition)
                self._mask = taken if outer is ALL_LANES else f.op("and", outer, taken)

                def compute(side: Region = side, k: int = k, taken: Reg = taken) -> Reg:
                    self.run(side)
                    return f.select(taken, self.value(node.args[k]), result)  # noqa: B023

                result = f.when(f.any(self.active), compute, result, rare=node.op == "rarely")
        self._mask = before
        return result


def inline(f: Function, formula: Callable[..., Value], args: Sequence[Reg]) -> list[Reg]:
    """Traces a formula that gives a node or a tuple of them, and writes it out over `args`."""
    stand_ins, region, roots = _traced(formula, tuple(arg.dtype for arg in args))
    values = {
        n.id: arg for node, arg in zip(stand_ins, args, strict=True) for n in (node, *node.args)
    }
    Arithmetic(f, values).run(region)
    return [values[root.id] for root in roots]


@functools.cache
def _traced(
    formula: Callable[..., Value], dtypes: tuple[str, ...]
) -> tuple[list[Node], Region, list[Node]]:
    stand_ins = [make("argument", [given(k)], None, dtype) for k, dtype in enumerate(dtypes)]
    traced = formula(*stand_ins)
    roots = expand(traced if isinstance(traced, tuple) else (traced,))
    return stand_ins, regions(_interleaved(roots), roots), roots


def _interleaved(roots: Sequence[Node]) -> list[Node]:
    """Each node as late as it can be, so that independent chains alternate and overlap."""
    nodes, height = order(roots), Counter[int]()
    for node in reversed(nodes):
        for arg in node.args:
            height[arg.id] = max(height[arg.id], height[node.id] + 1)
    return sorted(nodes, key=lambda node: -height[node.id])


def pick(f: Function, comparison: str, a: Reg, b: Reg | float) -> Reg:
    """`a if a < b else b`, or the like, in the form that becomes one instruction."""
    a, b = f.alike(a, b)
    test = f.emit(f"fcmp {comparison} {f.typed(a)}, {b.text}", BOOL)
    kind = "i1" if a.width == 1 else f"<{a.width} x i1>"
    return f.emit(f"select {kind} {test.text}, {f.typed(a)}, {f.typed(b)}", F64, a.width)


def reduced(f: Function, x: Reg, combine: Callable[[Reg, Reg], Reg], width: int = 1) -> Reg:
    """`x`, with its halves combined until it is this narrow."""
    while x.width > max(width, 2):
        x = combine(*f.split(x, x.width // 2))
    return x if width > 1 else combine(f.lane(x, 0), f.lane(x, 1))


def keep_extreme(f: Function, place: Reg, value: Reg, comparison: str) -> None:
    """Stores `value` in the lanes where it wins. The fence prevents a slow masked store."""
    winner = pick(f, comparison, value, f.load(place, F64, value.width))
    f.store(f.op("llvm.arithmetic.fence", winner), place)


def convert(f: Function, x: Reg, dtype: str) -> Reg:
    """Between floats and integers this is exact below 2^51, and defined for any value."""
    if x.dtype == dtype:
        return x
    if x.dtype == BOOL:
        return f.select(x, literal(1, dtype), 0)
    if dtype == BOOL:
        return f.op("fcmp une" if x.dtype == F64 else "icmp ne", x, 0)
    if F64 not in (x.dtype, dtype):
        return f.cast("zext" if dtype == U64 else "trunc", x, dtype)
    offset = Reg(str(int(literal(ROUNDER, F64).text, 16)), U64)
    if dtype == F64:
        return f.op("fsub", f.view(f.op("add", convert(f, x, U64), offset), F64), ROUNDER)
    rounded = f.op("fadd", f.op("llvm.trunc", x), ROUNDER)
    return convert(f, f.op("sub", f.view(rounded, U64), offset), dtype)


def clamp(f: Function, index: Reg, last: Reg) -> Reg:
    """Any index as a uint32 from 0 to `last`, a uint64 below 2^31. NaN gives 0."""
    if index.dtype in (U32, U64):
        return convert(f, f.op("llvm.umin", index, convert(f, last, index.dtype)), U32)
    inside = pick(f, "olt", pick(f, "ogt", convert(f, index, F64), 0), f.cast("sitofp", last, F64))
    return f.cast("fptosi", inside, U32)
