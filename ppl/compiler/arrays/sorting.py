"""`sort`."""

from __future__ import annotations

import numpy as np

from ppl.compiler.arrays.base import FEW, Array, Computed
from ppl.compiler.arrays.lists import Numbers, listed
from ppl.compiler.arrays.runs import check_stored
from ppl.compiler.indices import shift
from ppl.graph import loops
from ppl.graph.node import Value, number


def sort(array: Array) -> Array:
    size = number(array.length)
    if size is not None and size <= FEW:
        values = [array.scalar(shift(array.first, k)) for k in range(int(size))]
        faults = [value for value in values if array.tracer.fault(value)]
        return listed(array.tracer, faults[:1] * len(values) or _sorting_network(values))
    if (numbers := array.numbers()) is not None and numbers.ndim == 1:
        return Numbers(array.tracer, np.sort(numbers))
    length = array.length
    check_stored(length)
    loop = array.tracer.loop(length)
    with array.tracer.inside(*array.tracer.open, loop):
        record = loop.record()
        loop.advance(record, array.scalar(loop.counter + array.first))
    ordered = loops.sort(loop.final(record), length)
    return Computed(array.tracer, length, lambda position: loops.load(ordered, position))


def _sorting_network(values: list[Value]) -> list[Value]:
    """Batcher's odd-even merge sort (Knuth, TAOCP 5.2.2, Algorithm M)."""
    size = len(values)
    top = p = 1 << max((size - 1).bit_length() - 1, 0)
    while p:
        q, r, d = top, 0, p
        while d:
            for i in range(size - d):
                if i & p == r:
                    a, b = values[i], values[i + d]
                    values[i], values[i + d] = np.minimum(a, b), np.maximum(a, b)
            d, q, r = q - p, q // 2, p
        p //= 2
    return values
