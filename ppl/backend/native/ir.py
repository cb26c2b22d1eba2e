"""Writing one LLVM function as text: typed values, memory, calls and control flow."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ppl.backend.native.jit import Target
from ppl.graph.ops import BOOL, F64, U32, U64

PTR, BYTE = "pointer", "uint8"
# Without this alignment, spilled vectors may straddle cache lines and pages.
_TRAITS = "nounwind alignstack(32)"
_TYPES = {F64: "double", U64: "i64", U32: "i32", BOOL: "i1", PTR: "ptr", BYTE: "i8"}
_SIZES = {F64: 8, U64: 8, U32: 4, BYTE: 1}


class Reg(NamedTuple):
    """A register or a literal. One of `width` 1 is a scalar, which stands for all lanes alike."""

    text: str
    dtype: str
    width: int = 1

    @property
    def is_literal(self) -> bool:
        return self.text[0] != "%"


class Unit(NamedTuple):
    """The IR of one function with no name, what it refers to, and the routines that it calls."""

    result: str
    rest: str
    declarations: tuple[tuple[str, str], ...]
    callees: frozenset[str]


def module(units: Mapping[str, Unit]) -> str:
    """The IR of these functions, by their symbols."""
    needed = dict(pair for unit in units.values() for pair in unit.declarations)
    declared = [line for name, line in needed.items() if name not in units]
    return "\n".join([*declared, *(f'define {u.result} @"{n}"{u.rest}' for n, u in units.items())])


def literal(value: Any, dtype: str = U64) -> Reg:
    if dtype == F64:
        return Reg("0x" + struct.pack(">d", value).hex(), F64)
    return Reg(str(-int(value) if dtype == BOOL else int(value)), dtype)


class Function:
    """A function being written. `callees` collects the library routines that it needs."""

    def __init__(self, target: Target) -> None:
        self.target, self.lanes = target, target.lanes
        self.callees: set[str] = set()
        self._parameters: list[Reg] = []
        self._declarations: dict[str, str] = {}
        self._buffers: dict[str, Reg] = {}
        self._prologue: list[str] = []
        self._lines: list[str] = []
        self._label = "entry"
        self._serial = itertools.count()

    def unit(self, result: Reg) -> Unit:
        """The finished function, which ends by returning `result`."""
        head = f"({self._list(self._parameters)}) {_TRAITS} {{"
        lines = [head, "entry:", *self._prologue, *self._lines, f"ret {self.typed(result)}", "}"]
        declarations = tuple(self._declarations.items())
        return Unit(self.type(result), "\n".join(lines), declarations, frozenset(self.callees))

    def parameter(self, dtype: str, width: int = 1) -> Reg:
        self._parameters.append(self._fresh(dtype, width))
        return self._parameters[-1]

    # Values

    def type(self, x: Reg) -> str:
        """Without mask registers a vector of booleans is kept as 64 equal bits a lane.

        LLVM would otherwise pack it into bytes between uses, and unpack it for each.
        """
        if x.width == 1:
            return _TYPES[x.dtype]
        wide = x.dtype == BOOL and not self.target.mask_registers
        return f"<{x.width} x {'i64' if wide else _TYPES[x.dtype]}>"

    def typed(self, x: Reg) -> str:
        return f"{self.type(x)} {x.text}"

    def emit(self, instruction: str, dtype: str, width: int = 1) -> Reg:
        name = f"%v{next(self._serial)}"
        self._lines.append(f"{name} = {instruction}")
        return Reg(name, dtype, width)

    def splat(self, x: Reg, width: int | None = None) -> Reg:
        width = width or self.lanes
        if x.width == width:
            return x
        if x.dtype == BOOL and not self.target.mask_registers:
            bits = Reg(x.text, U64) if x.is_literal else self.cast("sext", x, U64)
            return self.splat(bits, width)._replace(dtype=BOOL)
        if x.is_literal:
            return Reg(f"splat ({self.typed(x)})", x.dtype, width)
        vector = self.type(Reg("", x.dtype, width))
        one = self.emit(f"insertelement {vector} poison, {self.typed(x)}, i32 0", x.dtype, width)
        zeros = f"<{width} x i32> zeroinitializer"
        return self.emit(f"shufflevector {self.typed(one)}, {vector} poison, {zeros}", *one[1:])

    def alike(self, *args: Reg | float) -> list[Reg]:
        """The arguments at one width. Plain numbers take the type of the first register."""
        known = [arg for arg in args if isinstance(arg, Reg)]
        dtype, width = known[0].dtype, max([reg.width for reg in known])
        return [self.splat(x if isinstance(x, Reg) else literal(x, dtype), width) for x in args]

    def op(self, instruction: str, *args: Reg | float) -> Reg:
        """A binary instruction, a comparison, or an `llvm.` intrinsic that keeps the type."""
        regs = self.alike(*args)
        x = regs[0]
        if instruction.startswith("llvm."):
            return self.call(f"{instruction}.{_mangled(x)}", regs, x.dtype, x.width)
        compares = "cmp" in instruction
        result = self.emit(f"{instruction} {self.typed(x)}, {regs[1].text}", *x[1:])
        if compares and x.width > 1 and not self.target.mask_registers:
            widened = f"sext <{x.width} x i1> {result.text} to <{x.width} x i64>"
            return self.emit(widened, BOOL, x.width)
        return result._replace(dtype=BOOL) if compares else result

    def cast(self, instruction: str, x: Reg, dtype: str) -> Reg:
        to = self.type(Reg("", dtype, x.width))
        return self.emit(f"{instruction} {self.typed(x)} to {to}", dtype, x.width)

    def view(self, x: Reg, dtype: str) -> Reg:
        """The same bits, in as many lanes as they fill."""
        width = x.width * _SIZES[x.dtype] // _SIZES[dtype]
        to = self.type(Reg("", dtype, width))
        return self.emit(f"bitcast {self.typed(x)} to {to}", dtype, width)

    def select(self, condition: Reg, then: Reg | float, otherwise: Reg | float) -> Reg:
        a, b = self.alike(then, otherwise)
        condition, a, b = self.alike(condition, a, b)
        return self.emit(f"select {self._bits(condition)}, {self._list([a, b])}", *a[1:])

    def negation(self, x: Reg) -> Reg:
        return self.op("xor", x, 1 if x.dtype == BOOL else -1)

    def shuffle(self, a: Reg, b: Reg, lanes: Iterable[int]) -> Reg:
        picks = [f"i32 {lane}" for lane in lanes]
        order = f"<{len(picks)} x i32> <{', '.join(picks)}>"
        return self.emit(f"shufflevector {self._list([a, b])}, {order}", a.dtype, len(picks))

    def interleaved(self, a: Reg, b: Reg) -> Reg:
        return self.shuffle(a, b, (k // 2 + k % 2 * a.width for k in range(2 * a.width)))

    def lane(self, x: Reg, lane: int) -> Reg:
        return self.emit(f"extractelement {self.typed(x)}, i32 {lane}", x.dtype)

    def split(self, x: Reg, width: int) -> list[Reg]:
        return [self.shuffle(x, x, range(k, k + width)) for k in range(0, x.width, width)]

    def joined(self, parts: Sequence[Reg]) -> Reg:
        """One vector from 1, 2, 4, ... of equal width."""
        if len(parts) == 1:
            return parts[0]
        left, right = self.joined(parts[: len(parts) // 2]), self.joined(parts[len(parts) // 2 :])
        return self.shuffle(left, right, range(2 * left.width))

    def vector(self, numbers: Sequence[float], dtype: str) -> Reg:
        return Reg(f"<{self._list(literal(x, dtype) for x in numbers)}>", dtype, len(numbers))

    def vector_of(self, scalars: Sequence[Reg]) -> Reg:
        result = Reg("poison", scalars[0].dtype, len(scalars))
        for lane, x in enumerate(scalars):
            result = self.emit(f"insertelement {self._list([result, x])}, i32 {lane}", *result[1:])
        return result

    def lane_numbers(self, dtype: str = U64) -> Reg:
        return self.vector(range(self.lanes), dtype)

    def bitmask(self, mask: Reg) -> Reg:
        """A uint64 with a bit for each lane."""
        return self._packed(self.splat(mask))

    def population(self, mask: Reg) -> Reg:
        """How many lanes are set. Without mask registers, it is quicker register by register."""
        mask, total = self.splat(mask), literal(0)
        for part in [mask] if self.target.mask_registers else self.split(mask, self.lanes // 4):
            total = self.op("add", total, self.op("llvm.ctpop", self._packed(part)))
        return total

    def first_bit(self, bitmask: Reg) -> Reg:
        return self.call("llvm.cttz.i64", [bitmask, literal(True, BOOL)], U64)

    def any(self, mask: Reg) -> Reg:
        if mask.width == 1:
            return mask
        while mask.width > self.lanes // 4 and not self.target.mask_registers:
            mask = self.op("or", *self.split(mask, mask.width // 2))
        return self.op("icmp ne", self._packed(mask), 0)

    def _packed(self, mask: Reg) -> Reg:
        packed = self.emit(f"bitcast {self._bits(mask)} to i{mask.width}", U64)
        return self.emit(f"zext i{mask.width} {packed.text} to i64", U64)

    def _bits(self, mask: Reg) -> str:
        if mask.width == 1 or self.target.mask_registers:
            return self.typed(mask)
        signs = self.emit(f"icmp slt {self.typed(mask)}, zeroinitializer", BOOL, mask.width)
        return f"<{mask.width} x i1> {signs.text}"

    # Memory

    def at(self, pointer: Reg, index: Reg | int, dtype: str = F64, width: int = 1) -> Reg:
        """The address of item `index`, where an item has this type and width."""
        if index == 0:
            return pointer
        offset = self.typed(index) if isinstance(index, Reg) else f"i64 {index}"
        item = self.type(Reg("", dtype, width))
        return self.emit(f"getelementptr {item}, ptr {pointer.text}, {offset}", PTR)

    def load(self, pointer: Reg, dtype: str = F64, width: int = 1) -> Reg:
        item = self.type(Reg("", dtype, width))
        return self.emit(f"load {item}, ptr {pointer.text}, align 1", dtype, width)

    def store(self, value: Reg, pointer: Reg) -> None:
        self._lines.append(f"store {self.typed(value)}, ptr {pointer.text}, align 1")

    def data(self, name: str, content: bytes) -> Reg:
        text = "".join(f"\\{byte:02X}" for byte in content)
        self._declarations[name] = f'@{name} = private constant [{len(content)} x i8] c"{text}"'
        return Reg(f"@{name}", PTR)

    def buffer(self, name: str, vectors: int = 1) -> Reg:
        """Room on the stack. One name is one buffer, however often it is asked for."""
        if name not in self._buffers:
            pointer = self._buffers[name] = self._fresh(PTR, 1)
            self._prologue.append(
                f"{pointer.text} = alloca [{vectors * self.lanes} x i64], align 64"
            )
        return self._buffers[name]

    def spill(self, name: str, value: Reg) -> Reg:
        """The address of a copy of `value`, for reading lane by lane."""
        self.store(self.splat(value), self.buffer(name))
        return self.buffer(name)

    # Calls

    def call(self, callee: str | Reg, args: Sequence[Reg], dtype: str, width: int = 1) -> Reg:
        result = self.type(Reg("", dtype, width))
        if isinstance(callee, str):
            types = ", ".join(map(self.type, args))
            self._declarations[callee] = f'declare {result} @"{callee}"({types}) nounwind'
        name = f'@"{callee}"' if isinstance(callee, str) else callee.text
        return self.emit(f"call {result} {name}({self._list(args)})", dtype, width)

    def routine(self, name: str, args: Sequence[Reg], dtype: str = F64, width: int = 0) -> Reg:
        """Calls a routine of the library. Its result is a whole vector unless `width` is given."""
        self.callees.add(name)
        return self.call(symbol(name), args, dtype, width or self.lanes)

    # Control flow

    def when(self, condition: Reg, then: Callable[[], Reg], otherwise: Reg, rare: bool) -> Reg:
        """`then()` if the scalar `condition` holds; its code runs only then."""
        return self.when_all(condition, lambda: [then()], [otherwise], rare)[0]

    def when_all(
        self, condition: Reg, then: Callable[[], list[Reg]], otherwise: list[Reg], rare: bool
    ) -> list[Reg]:
        """`when`, for any number of values."""
        before, taken, after = self._label, self._new_label(), self._new_label()
        self._branch(condition, taken, after, rare)
        self._start(taken)
        values, last = then(), self._label
        self._lines.append(f"br label %{after}")
        self._start(after)
        return [
            self.emit(f"phi {self.type(x)} [{x.text}, %{last}], [{y.text}, %{before}]", *x[1:])
            for x, y in zip(values, otherwise, strict=True)
        ]

    def gap(self) -> Callable[[Callable[[], object]], None]:
        """Leaves room here. What it returns can be called later, once, to write code into it."""
        start, after = self._new_label(), self._new_label()
        self._lines += [f"br label %{start}", f"{start}:\nbr label %{after}"]
        lines, place = self._lines, len(self._lines) - 1
        self._start(after)

        def fill(write: Callable[[], object]) -> None:
            current, label, self._lines = self._lines, self._label, []
            self._start(start)
            write()
            lines[place] = "\n".join([*self._lines, f"br label %{after}"])
            self._lines, self._label = current, label

        return fill

    def leave_if(self, condition: Reg, result: Callable[[], Reg]) -> None:
        taken, after = self._new_label(), self._new_label()
        self._branch(condition, taken, after, rare=True)
        self._start(taken)
        value = result()
        self._lines.append(f"ret {self.typed(value)}")
        self._start(after)

    def repeat(
        self,
        initial: Sequence[Reg],
        goes_on: Callable[..., Reg],
        step: Callable[..., Sequence[Reg]],
    ) -> list[Reg]:
        """`while goes_on(*state): state = step(*state)`, and the state after it."""
        before, head, body, after = self._label, *(self._new_label() for _ in range(3))
        self._lines.append(f"br label %{head}")
        self._start(head)
        state, place = [self._fresh(*value[1:]) for value in initial], len(self._lines)
        self._lines.append("")
        self._branch(goes_on(*state), body, after, rare=False)
        self._start(body)
        self._lines[place] = "\n".join(
            f"{now.text} = phi {self.type(now)} [{old.text}, %{before}], "
            f"[{new.text}, %{self._label}]"
            for now, old, new in zip(state, initial, step(*state), strict=True)
        )
        self._lines.append(f"br label %{head}")
        self._start(after)
        return state

    def count(self, start: Reg, end: Reg, stride: int, body: Callable[[Reg], object]) -> None:
        """`for i in range(start, end, stride): body(i)`."""

        def step(i: Reg) -> list[Reg]:
            body(i)
            return [self.op("add", i, stride)]

        self.repeat([start], lambda i: self.op("icmp slt", i, end), step)

    def each_lane(self, bitmask: Reg, body: Callable[[Reg], object]) -> None:
        def step(bits: Reg) -> list[Reg]:
            body(self.first_bit(bits))
            return [self.op("and", bits, self.op("sub", bits, 1))]

        self.repeat([bitmask], lambda bits: self.op("icmp ne", bits, 0), step)

    def _branch(self, condition: Reg, then: str, otherwise: str, rare: bool) -> None:
        weights = ', !prof !{!"branch_weights", i32 1, i32 1000}' if rare else ""
        self._lines.append(f"br i1 {condition.text}, label %{then}, label %{otherwise}{weights}")

    def _start(self, label: str) -> None:
        self._label = label
        self._lines.append(f"{label}:")

    def _new_label(self) -> str:
        return f"b{next(self._serial)}"

    def _fresh(self, dtype: str, width: int) -> Reg:
        return Reg(f"%v{next(self._serial)}", dtype, width)

    def _list(self, values: Iterable[Reg]) -> str:
        return ", ".join(map(self.typed, values))


def symbol(routine: str) -> str:
    return f"ppl.{routine}"


def _mangled(x: Reg) -> str:
    scalar = "f64" if x.dtype == F64 else _TYPES[x.dtype]
    return scalar if x.width == 1 else f"v{x.width}{scalar}"
