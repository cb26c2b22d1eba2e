"""Random bits, computed several vectors ahead of their use.

One vector's Philox rounds are a single chain, in which a processor mostly waits. So each draw has a
stock in the frame, which is filled for the next few passes of its loop, or else the next few
vectors. A stock is labelled with its key and counter, so it can go unused but cannot be wrong.
"""

from __future__ import annotations

from collections.abc import Sequence

from ppl.backend import philox
from ppl.backend.native.arithmetic import convert, inline
from ppl.backend.native.frame import LINE, Frame
from ppl.backend.native.ir import PTR, Function, Reg, literal
from ppl.backend.schedule import Repeat
from ppl.graph.node import Node
from ppl.graph.ops import U32, U64

_DEPTH = 4
"""The vectors in a stock. Its label is the cache line before them."""

_FEW = 4
"""The passes of a rejection loop that have a stock each."""

_WORD_OF_INDEX = {1: 2, 2: 3, 3: 1}
"""From the position of an argument of a `philox` node to its word of the counter."""


def draw(frame: Frame, node: Node, args: Sequence[Reg], first: Reg, loop: Repeat | None) -> Reg:
    """The bits from sample `first` on, for a key and indices that are the same in every lane."""
    f, size = frame.f, LINE + _DEPTH * frame.f.lanes

    def read(stock: Reg, moving: int) -> Reg:
        return f.routine(f"stock-{moving}", [stock, *args, first], U64)

    def stocks(count: int) -> Reg:
        return frame.address(frame.layout.reserve(count * size))

    moving = [k for k in _WORD_OF_INDEX if loop and loop.counter.loop in node.args[k].loops]
    if loop is None or not moving:
        return read(stocks(1), 0)
    index, word = convert(f, args[moving[0]], U64), _WORD_OF_INDEX[moving[0]]
    if loop.is_counted:
        return read(stocks(1), word)
    # A rejection loop seldom makes many passes, so its first ones look ahead to other samples.
    stock = f.at(stocks(_FEW + 1), f.op("mul", f.op("llvm.umin", index, _FEW), size))
    early = f.op("icmp ult", index, _FEW)
    bits = f.when(early, lambda: read(stock, 0), Reg("poison", U64, f.lanes), rare=False)
    return f.when(f.negation(early), lambda: read(stock, word), bits, rare=False)


def stock_routine(f: Function, word: str) -> Reg:
    """Gives one vector from a stock, after filling it if need be. `word` is the one that moves."""
    stock, moving = f.parameter(PTR), int(word)
    state = inline(f, philox.start, [f.parameter(dtype) for dtype in (U64, U32, U32, U32, U64)])
    step = 1 if moving else f.lanes // 4
    # A stock starts at a multiple of its length, so no carry ever leaves the moving word.
    beyond = f.op("and", state[moving], _DEPTH * step - 1)
    state[moving] = f.op("xor", state[moving], beyond)
    label = [*state, literal(1, U32)]  # The last word tells it from the zeros of a new frame.
    places = [f.at(stock, n, U32) for n in range(len(label))]

    def refill() -> Reg:
        for value, place in zip(label, places, strict=True):
            f.store(value, place)
        f.routine("fill_stock", [stock, literal(moving)], U64, 1)
        return beyond

    stale = literal(0, U32)
    for value, place in zip(label, places, strict=True):
        stale = f.op("or", stale, f.op("xor", value, f.load(place, U32)))
    f.when(f.op("icmp ne", stale, 0), refill, beyond, rare=False)
    position = convert(f, f.op("udiv", beyond, step), U64)
    return f.load(f.at(f.at(stock, LINE), position, U64, f.lanes), U64, f.lanes)


def fill_routine(f: Function) -> Reg:
    """Fills a stock as its label says."""
    stock, moving, quads = f.parameter(PTR), f.parameter(U64), f.lanes // 4
    state, width = [f.load(f.at(stock, n, U32), U32) for n in range(6)], _DEPTH * quads
    numbers = f.lane_numbers(U32, width)
    vector, quad = f.op("udiv", numbers, quads), f.op("urem", numbers, quads)

    def word(n: int, if_moving: Reg, otherwise: Reg) -> Reg:
        gain = f.when(f.op("icmp eq", moving, n), lambda: if_moving, otherwise, rare=False)
        return f.op("add", state[n], gain)

    zeros = f.splat(literal(0, U32), width)
    counter = [word(0, numbers, quad), *(word(n, vector, zeros) for n in (1, 2, 3))]

    def two_rounds(done: Reg, *words: Reg) -> list[Reg]:
        after = inline(f, lambda *old: philox.one_round(*philox.one_round(*old)), words)
        return [f.op("add", done, 2), *after]

    _, *last = f.repeat(
        [literal(0), *counter, *state[4:]],
        lambda done, *_: f.op("icmp ne", done, philox.ROUNDS),
        two_rounds,
    )
    for part in 0, 1:  # The whole would not fit the registers.
        lanes = range(part * width // 2, (part + 1) * width // 2)
        words = [f.shuffle(word, word, lanes) for word in last[:4]]
        bits = _in_sample_order(f, inline(f, philox.halves, words))
        f.store(bits, f.at(f.at(stock, LINE), part, U64, bits.width))
    return literal(0)


def _in_sample_order(f: Function, halves: Sequence[Reg]) -> Reg:
    width, samples = halves[0].width, []
    for low, high in zip(halves[::2], halves[1::2], strict=True):
        both = f.shuffle(low, high, (k // 2 + k % 2 * width for k in range(2 * width)))
        samples.append(f.emit(f"bitcast {f.typed(both)} to <{width} x i64>", U64, width))
    picks = (k // 4 + k % 4 * width for k in range(4 * width))
    return f.shuffle(f.joined(samples[:2]), f.joined(samples[2:]), picks)
