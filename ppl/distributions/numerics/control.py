"""Branches, loops and searches that work on arrays and on nodes alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ppl.graph.loops import Loop
from ppl.graph.node import Node, Table, Value, as_node, number

TINY = 5e-324
HUGE = float(np.finfo(float).max)


def traced(*values: Value) -> bool:
    return any(isinstance(value, Node) for value in values)


def patch(value: Value, needed: Value, compute: Callable[..., Value], *args: Value) -> Value:
    """`value`, replaced by `compute(*args)` where `needed`.

    Unlike `np.where`, it costs nothing in a vector that has no lane which needs it.
    """
    if not traced(needed) and not np.any(needed):
        return value
    if traced(value, needed, *args):
        if number(needed) is not None:
            return compute(*args) if number(needed) else value
        loop = Loop(np.where(needed, 1.0, 0.0))
        # Only what depends on a state stays inside the loop, so the arguments become states.
        inside = [loop.carry(arg) for arg in args]
        for state in inside:
            loop.advance(state, state)
        result = loop.carry(value)
        loop.advance(result, compute(*inside))
        return loop.finals([result])[0]
    if not np.ndim(needed):
        return compute(*args)
    needed, *args = np.broadcast_arrays(needed, *args)  # type: ignore[assignment]
    patched = np.array(np.broadcast_to(value, needed.shape), float)
    patched[needed] = compute(*(arg[needed] for arg in args))
    return patched


def iterate(
    step: Callable[..., tuple[Sequence[Value], Value]], start: Sequence[Value], limit: Value
) -> list[Value]:
    """Repeats `states, done = step(passes_so_far, *states)`, from once to `limit` times."""
    if not traced(limit, *start):
        states, active = [np.asarray(state, float)[()] for state in start], np.True_
        for passes in range(int(limit)):
            advanced, done = step(np.float64(passes), *states)
            if traced(done, *advanced):
                break
            states = [np.where(active, *pair)[()] for pair in zip(advanced, states, strict=True)]
            active = active & np.logical_not(done)
            if not active.any() or passes + 1 == limit:
                return states
    loop = Loop(limit)
    carried = [loop.carry(state) for state in start]
    advanced, done = step(loop.counter, *carried)
    for state, value in zip(carried, advanced, strict=True):
        loop.advance(state, value)
    loop.stop_when(as_node(done))
    return list(loop.finals(carried))


def rank(rising: Table, key: Value) -> Value:
    """The last position whose entry is below `key`, or 0."""
    size = len(rising.values)
    if not traced(key):
        return np.maximum(np.searchsorted(rising.values, key) - 1.0, 0)
    passes = max((size - 1).bit_length(), 1)

    def step(_: Value, at: Value, stride: Value) -> tuple[Sequence[Value], Value]:
        return (np.where(rising[at + stride] < key, at + stride, at), stride / 2), False

    return np.minimum(iterate(step, (as_node(0.0), 2.0 ** (passes - 1)), passes)[0], size - 1)


def below(x: Value) -> Value:
    """The double before `x`, which turns P(X <= x) into P(X < x)."""
    return np.where(np.isinf(x), x, x - np.maximum(abs(x) * 1.2e-16, TINY))


def above(x: Value) -> Value:
    return -below(-x)


def clamp(x: Value, low: Value, high: Value) -> Value:
    """`np.clip` that spends nothing on an infinite end."""
    x = x if number(low) == -np.inf else np.maximum(x, low)
    return x if number(high) == np.inf else np.minimum(x, high)


def log_difference(larger: Value, smaller: Value) -> Value:
    """log(e^larger - e^smaller)."""
    gap = np.where(smaller == -np.inf, smaller, np.minimum(smaller - larger, 0))
    return larger + np.where(gap < -0.7, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))
