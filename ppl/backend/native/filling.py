"""Code that fills the stocks of a scope, before a series of its runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ppl.backend.native import ahead, pieces, stocks
from ppl.backend.native.ahead import Fill
from ppl.backend.native.arithmetic import convert
from ppl.backend.native.branches import Region
from ppl.backend.native.ir import PTR, Reg, literal
from ppl.backend.native.lookups import DEPTH
from ppl.backend.native.stocks import Run, Series
from ppl.graph.lanes import SAMPLE
from ppl.graph.loops import Slot
from ppl.graph.node import Node
from ppl.graph.ops import F64, U64

if TYPE_CHECKING:
    from ppl.backend.native.body import Body


def fill_stocks(scope: Body, fills: Sequence[Fill], counter: Slot | None, series: Series) -> None:
    """If there is much to do, each fill is a piece, so that draws of one kind share their code."""
    links = [*fills, *(fill.source for fill in fills if fill.source)]
    apart = sum(len(link.between) + 10 for link in links) > pieces.LARGE // 2
    for arg in (arg for link in links for arg in link.reads if not scope.is_counter(arg)):
        scope.save(arg)
    context, frames = [scope.offset if counter else literal(0), series.first, series.size], []
    for fill in fills:
        word = scope.stocks[fill.node.id] = scope.frame.layout.reserve(DEPTH * scope.f.lanes)
        frame = pieces.start(scope.frame) if apart else scope.frame
        offset, first, size = (frame.f.parameter(U64) if apart else x for x in context)
        run = Run(first, counter)
        _fill(scope.beside(frame, offset, run), run, fill, frame.address(word), size)
        frames.append(frame)
    if apart:
        pieces.call(scope.frame, frames, context)


def one_vector(scope: Body, node: Node) -> Reg:
    """A node that has no stock, since it cannot be known ahead or may not be needed."""
    f, frame, stock, first = scope.f, scope.frame, scope.f.buffer("stock", 2), literal(0)
    if node.op == "random_bits":
        _fill_bits(scope, node, stock, literal(1), None)
        if node.attr == "passes":
            first = f.op("and", convert(f, scope.value(node.args[1]), U64), 1)
    else:
        keys = f.buffer("keys", DEPTH)
        stocks.put(frame, node, stock, keys, first, [*map(scope.value, node.args)])
        stocks.look_up(frame, node, stock, literal(1), keys)
    return stocks.read(f, node, stock, first)


def _fill(scope: Body, first: Run, fill: Fill, stock: Reg, size: Reg) -> None:
    f, node, keys = scope.f, fill.node, scope.f.buffer("keys", DEPTH)

    def put(runs: Reg) -> None:
        later = _later(scope, first, fill, runs)
        stocks.put(scope.frame, node, stock, keys, runs, [*map(later.value, node.args)])

    if node.op == "random_bits":
        stride = ahead.stride(node, first.counter, f.lanes)
        return _fill_bits(_later(scope, first, fill, literal(0)), node, stock, size, stride)
    if fill.source:
        _fill(scope, first, fill.source, keys, size)
    elif ahead.reads_bits(node) and node.args[0].id in scope.stocks:
        keys = scope.frame.address(scope.stocks[node.args[0].id])
    else:
        f.count(literal(0), size, 1, put)
    return stocks.look_up(scope.frame, node, stock, size, keys)


def _later(scope: Body, first: Run, fill: Fill, runs: Reg) -> Body:
    """The scope this many runs after the first, as far as the arguments of a stocked node."""
    f, done = scope.f, scope.f.op("add", first.done, runs)
    offset = scope.offset if first.counter else f.op("mul", done, f.lanes)
    later = scope.beside(scope.frame, offset, Run(done, first.counter))
    later.position = runs
    for arg in filter(later.is_counter, fill.reads):
        later.values[arg.id] = f.cast("sitofp", done, F64)
    later.run(Region(steps=list(fill.between)))
    return later


def _fill_bits(
    scope: Body, bits: Node, stock: Reg, size: Reg, stride: tuple[int, int] | None
) -> None:
    f, address = scope.f, [*map(scope.value, bits.args[:4])]
    if bits.attr == "passes":
        f.routine("bits_by_pass", [stock, size, *address, scope.value(SAMPLE)], U64, 1)
        return
    samples, step = scope.samples(), f.vector(stride or (0, 0), U64)
    routine = f"{'moved_' * (samples.dtype == PTR)}random_bits-{'ahead' if stride else 'once'}"
    f.routine(routine, [stock, size, step, *address, samples], U64, 1)
