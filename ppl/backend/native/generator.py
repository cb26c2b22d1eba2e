"""The routines that make random bits, with the processor's AES instructions if it has them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from ppl.backend import ars
from ppl.backend.native.arithmetic import convert, inline
from ppl.backend.native.ir import BYTE, PTR, Function, Reg, literal
from ppl.graph.ops import BOOL, U32, U64


def fill_routine(f: Function, use: str) -> Reg:
    """Writes vectors of bits. Between them, the counters gain a step.

    For use "ahead" it fills eight registers at a time, which keeps the processor busy, and so may
    write up to three vectors more than are asked for.
    """
    together = max(16 * f.target.aes_lanes // f.lanes, 1) if use == "ahead" else 1
    out, vectors, step, key, *indices = _parameters(f)
    size = f.lanes // 2  # of one vector's counters
    first, step = _counters(f, indices, f.parameter(U64), size), f.joined([step] * (size // 2))
    first = f.op("add", first, f.vector([0 if k % 2 else k // 2 for k in range(size)], U64))

    def some(place: Reg, counter: Reg) -> list[Reg]:
        counters = [counter]
        while len(counters) <= together:
            counters.append(f.op("add", counters[-1], step))
        outputs = _encrypt(f, counters[:-1], f.splat(key, _width(f)))
        for k, output in enumerate(outputs):
            f.store(_shares(f, f.view(output, U32)), f.at(place, k, U64, f.lanes))
        return [f.at(place, len(outputs), U64, f.lanes), counters[-1]]

    end = f.at(out, vectors, U64, f.lanes)
    f.repeat([out, first], lambda place, _: f.op("icmp ult", place, end), some)
    return literal(0)


def moved_routine(f: Function, use: str) -> Reg:
    """`fill_routine` for any samples. Unless they are in order, each needs a whole output."""
    out, vectors, step, key, *indices = given = _parameters(f)
    numbers = f.parameter(PTR)
    samples, first = f.load(numbers, U64, f.lanes), f.op("and", f.load(numbers, U64), ~7)

    moved = f.any(f.op("icmp ne", samples, f.op("add", first, f.lane_numbers())))
    f.leave_if(f.negation(moved), lambda: f.routine(f"random_bits-{use}", [*given, first], U64, 1))
    lows, _ = inline(f, ars.counter, [*[literal(0, U32)] * 3, samples])
    lanes = _unpacking(f)
    own = f.shuffle(lows, f.splat(literal(0)), (x for k in lanes for x in (k, f.lanes)))
    f.store(own, counters := f.buffer("counters", 2))
    places = inline(f, ars.place, [samples])
    # In memory, since the rounds need the registers and LLVM would compute these in each pass.
    held = [f.spill(f"place {k}", x) for k, x in enumerate(places)]
    width = _width(f)

    def one(place: Reg, common: Reg) -> list[Reg]:
        both = f.op(
            "or", f.load(counters, U64, own.width), f.joined([common] * (own.width // width))
        )
        (both,) = _encrypt(f, [both], f.splat(key, width))
        halves = [f.shuffle(both, both, (2 * k + half for k in lanes)) for half in (0, 1)]
        parts = (f.load(at, x.dtype, f.lanes) for at, x in zip(held, places, strict=True))
        f.store(inline(f, ars.share, [*halves, *parts])[0], place)
        return [f.at(place, f.lanes), f.op("add", common, f.joined([step] * (width // 2)))]

    common = _counters(f, indices, literal(0), width)
    end = f.at(out, vectors, U64, f.lanes)
    f.repeat([out, common], lambda place, _: f.op("icmp ult", place, end), one)
    return literal(0)


def passes_routine(f: Function) -> Reg:
    """Writes vectors of the bits that passes share, two at a time, from the even pass of a pair."""
    out, vectors, key = f.parameter(PTR), f.parameter(U64), f.parameter(U64)
    indices = [f.parameter(U32) for _ in range(3)]
    lows, high = inline(f, ars.own_counter, [*indices, f.parameter(U64, f.lanes)])
    held, lanes = f.spill("lows", lows), _unpacking(f)

    def two(place: Reg, high: Reg) -> list[Reg]:
        parts = (x for k in lanes for x in (k, k + f.lanes))
        counters = f.shuffle(f.load(held, U64, f.lanes), f.splat(high), parts)
        (both,) = _encrypt(f, [counters], f.splat(key, _width(f)))
        for half in 0, 1:
            words = f.shuffle(both, both, (2 * k + half for k in lanes))
            f.store(words, f.at(place, half, U64, f.lanes))
        return [f.at(place, 2, U64, f.lanes), f.op("add", high, 1)]

    end = f.at(out, vectors, U64, f.lanes)
    f.repeat([out, high], lambda place, _: f.op("icmp ult", place, end), two)
    return literal(0)


def _unpacking(f: Function) -> list[int]:
    """With outputs in this order of lanes, taking their halves apart moves nothing far."""
    return [k & ~3 | k >> 1 & 1 | k << 1 & 2 for k in range(f.lanes)]


def _parameters(f: Function) -> list[Reg]:
    """Where to write, how many vectors, the counter's step, the key and three indices."""
    kinds = (PTR, 1), (U64, 1), (U64, 2), (U64, 1), *[(U32, 1)] * 3
    return [f.parameter(*kind) for kind in kinds]


def _counters(f: Function, indices: Sequence[Reg], sample: Reg, width: int) -> Reg:
    """The two halves of a counter, over and over."""
    low, high = (f.splat(half, 2) for half in inline(f, ars.counter, [*indices, sample]))
    return f.shuffle(low, high, [0, 2] * (width // 2))


def _shares(f: Function, words: Reg) -> Reg:
    """`ars.share` for a whole vector of samples in order, which takes only shuffles."""
    lanes = range(words.width)
    turned = (f.shuffle(words, words, (k & ~3 | k + by & 3 for k in lanes)) for by in (1, 2))
    places = (k & ~6 | k >> 1 & 2 | k << 1 & 4 for k in lanes)
    return f.shuffle(
        f.op("xor", *turned), words, (k + high for k in places for high in (0, len(lanes)))
    )


def lanes_routine(f: Function, sharing: str) -> Reg:
    """The bits of lanes that each have a key and a counter of their own."""
    key, *address = (f.parameter(dtype, f.lanes) for dtype in (U64, U32, U32, U32, U64))
    low, high = inline(f, ars.own_counter if sharing == "passes" else ars.counter, address)
    (both,) = _encrypt(f, [f.interleaved(low, high)], f.interleaved(key, key))
    low, high = (f.shuffle(both, both, range(half, both.width, 2)) for half in (0, 1))
    if sharing == "passes":
        return f.select(convert(f, f.op("and", convert(f, address[0], U64), 1), BOOL), high, low)
    sample = f.op("and", address[-1], ~1) if sharing == "paired" else address[-1]
    return inline(f, ars.share, [low, high, *inline(f, ars.place, [sample])])[0]


def _encrypt(f: Function, counters: Sequence[Reg], key: Reg) -> list[Reg]:
    """The rounds are a loop, so that LLVM leaves the chains side by side, where they overlap."""
    width = _width(f)
    keys, weyl = f.split(key, width), f.vector(ars.WEYL * (width // 2), U64)
    parts = [part for counter in counters for part in f.split(counter, width)]

    def one(done: Reg, *carried: Reg, last: bool = False) -> list[Reg]:
        own = [f.op("add", old, weyl) for old in carried[: len(keys)]]
        pairs = zip(carried[len(keys) :], itertools.cycle(own))
        return [f.op("add", done, 1), *own, *(_round(f, x, key, last) for x, key in pairs)]

    first = (f.op("xor", part, key) for part, key in zip(parts, itertools.cycle(keys)))
    ends = f.repeat([literal(1), *keys, *first], lambda n, *_: f.op("icmp ne", n, ars.ROUNDS), one)
    outputs, each = one(*ends, last=True)[-len(parts) :], len(parts) // len(counters)
    return [f.joined(outputs[k : k + each]) for k in range(0, len(outputs), each)]


def _width(f: Function) -> int:
    """The lanes that one round takes."""
    return f.target.aes_lanes or f.lanes // 2


def _round(f: Function, state: Reg, key: Reg, last: bool) -> Reg:
    if not f.target.aes_lanes:
        state = f.routine(f"aes_round-{last}", [state], U64, state.width)
    elif f.target.triple.startswith("x86"):
        size = f".{64 * state.width}" if state.width > 2 else ""
        return f.call(f"llvm.x86.aesni.aesenc{'last' * last}{size}", [state, key], *state[1:])
    else:
        zeros = f.splat(literal(0, BYTE), 16)
        state = f.call("llvm.aarch64.crypto.aese", [f.view(state, BYTE), zeros], BYTE, 16)
        state = state if last else f.call("llvm.aarch64.crypto.aesmc", [state], BYTE, 16)
    return f.op("xor", f.view(state, U64), key)


def round_routine(f: Function, last: str) -> Reg:
    """A round but for its key, byte by byte, for a processor with no instruction for it."""
    source, out = f.buffer("state"), f.buffer("substituted")
    f.store(f.parameter(U64, f.lanes // 2), source)
    box = f.data("s_box", ars.s_box().tobytes())

    def block(start: Reg) -> None:
        for k in range(16):
            shifted = f.load(f.at(f.at(source, start, BYTE), 5 * k % 16, BYTE), BYTE)
            byte = f.load(f.at(box, f.cast("zext", shifted, U64), BYTE), BYTE)
            f.store(byte, f.at(f.at(out, start, BYTE), k, BYTE))

    f.count(literal(0), literal(4 * f.lanes), 16, block)
    columns = f.load(out, U32, f.lanes)
    return f.view(columns if last == "True" else inline(f, ars.mixed, [columns])[0], U64)
