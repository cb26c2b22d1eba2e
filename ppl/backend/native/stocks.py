"""Stocks: running a scope in series between their fills, and the routines that fill each kind."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ppl.backend.native.ahead import is_stocked
from ppl.backend.native.frame import Frame
from ppl.backend.native.ir import Function, Reg
from ppl.backend.native.lookups import DEPTH, row_starts
from ppl.backend.native.memory import table_of
from ppl.backend.schedule import Step
from ppl.graph.loops import Slot
from ppl.graph.node import Node
from ppl.graph.ops import U64


class Series(NamedTuple):
    """Runs of a scope that share their stocks: `size` of them from `first`, after the `gap`."""

    first: Reg
    size: Reg
    gap: Callable[[Callable[[], object]], None]


class Run(NamedTuple):
    """A run of a scope, after `done` others: passes of the loop of `counter`, or else vectors."""

    done: Reg
    counter: Slot | None
    series: Series | None = None


def repeat(
    f: Function,
    steps: Sequence[Step],
    counter: Slot | None,
    runs: tuple[Reg, Reg],
    states: Sequence[Reg],
    once: Callable[[Run, Sequence[Reg]], Sequence[Reg]],
    goes_on: Callable[[Sequence[Reg]], Reg] | None = None,
) -> list[Reg]:
    """The states after `once` for each run in a range, for as long as `goes_on` holds of them.

    Stocks are filled outside the inner loop, so that it calls nothing and spills nothing.
    """

    def before(end: Reg, done: Reg, *states: Reg) -> Reg:
        more = f.op("icmp ne", done, end)
        return f.op("and", more, goes_on(states)) if goes_on else more

    def each(first: Reg, end: Reg, series: Series | None, states: Sequence[Reg]) -> list[Reg]:
        def step(done: Reg, *states: Reg) -> list[Reg]:
            return [f.op("add", done, 1), *once(Run(done, counter, series), states)]

        return f.repeat([first, *states], functools.partial(before, end), step)

    def in_series(first: Reg, *states: Reg) -> list[Reg]:
        size = f.op("llvm.umin", f.op("sub", runs[1], first), DEPTH)
        return each(first, f.op("add", first, size), Series(first, size, f.gap()), states)

    if not any(map(is_stocked, steps)):
        return each(*runs, None, states)[1:]
    return f.repeat([runs[0], *states], functools.partial(before, runs[1]), in_series)[1:]


def read(f: Function, node: Node, stock: Reg, position: Reg) -> Reg:
    x = f.load(f.at(stock, position, U64, f.lanes), node.dtype, f.lanes)
    if node.op == "random_bits" and node.attr == "paired":
        return f.shuffle(x, x, (k & ~1 for k in range(f.lanes)))
    return x if node.varying else f.lane(x, 0)


def put(frame: Frame, node: Node, stock: Reg, keys: Reg, position: Reg, args: list[Reg]) -> None:
    """Stores one vector of a node's arguments: what is to be looked up, in `keys`."""
    f = frame.f
    key, *others = (f.splat(arg) for arg in args)
    if node.op == "polynomial":
        terms = node.attr.terms
        key = row_starts(f, key, terms, frame.constant(len(node.attr.table.values) - terms))
        f.store(others[0], f.at(stock, position, U64, f.lanes))
    f.store(key, f.at(stock if node.op == "design_bits" else keys, position, U64, f.lanes))


def look_up(frame: Frame, node: Node, stock: Reg, size: Reg, keys: Reg) -> None:
    f, lookup = frame.f, node.attr
    if node.op == "design_bits":
        return
    table, _ = table_of(frame, lookup.table)
    if node.op == "polynomial":
        f.routine(f"polynomial-{lookup.terms}", [stock, size, keys, table], U64, 1)
        return
    if node.op == "spline":
        table = f.at(table, frame.constant(-4 * lookup.first % 2**64))
        f.routine(f"spline-{lookup.shift}", [stock, size, keys, table], U64, 1)
        return
    scale = len(lookup.outcomes) if node.op == "choice" else lookup.shift
    f.routine(node.op, [stock, size, keys, table, frame.constant(scale)], U64, 1)
