"""A joint draw's components, as functions of a position that is counted from 0.

A position may be a constant or a loop's counter. A few components are written out one by one; many
stay a loop, so that a kernel for a thousand is no longer than one for twenty.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence

import numpy as np

from ppl.graph.loops import Loop, load, pack, stored
from ppl.graph.node import Node, Table, Value, number

UNROLLED = 12
Components = Callable[[Value], Value]


def elements(values: Sequence[Value] | np.ndarray) -> Components:
    """These values, by position."""
    traced = any(isinstance(value, Node) for value in values)
    if not traced and np.ptp(np.array(values, float)) == 0:
        return lambda position: float(values[0])
    array = pack(list(values)) if traced else Table(np.array(values, float))

    def element(position: Value) -> Value:
        known = number(position)
        if known is not None and 0 <= known < len(values):
            return values[int(known)]
        return array[position] if isinstance(array, Table) else load(array, position)

    return element


def tabulate(size: int, component: Components) -> Components:
    """`component`, computed once per sample however often it is read."""
    if size > UNROLLED:
        return stored(size, component)
    return elements([component(float(position)) for position in range(size)])


def combine(size: int, component: Components, how: np.ufunc = np.add) -> Value:
    """The components' sum, or with `np.maximum` their greatest."""
    if size <= UNROLLED:
        return functools.reduce(how, (component(float(position)) for position in range(size)))
    loop = Loop(size - 1)
    return loop.reduce(component(0.0), lambda so_far: how(so_far, component(loop.counter + 1)))


def running_totals(size: int, component: Components) -> Components:
    """The sum of the components before a position."""
    if size <= UNROLLED:
        terms = (component(float(position)) for position in range(size - 1))
        return elements(list(itertools.accumulate(terms, initial=0.0)))
    loop = Loop(size)
    so_far, totals = loop.carry(0.0), loop.record()
    loop.advance(so_far, so_far + component(loop.counter))
    loop.advance(totals, so_far)
    array = loop.final(totals)
    return lambda position: load(array, position)
