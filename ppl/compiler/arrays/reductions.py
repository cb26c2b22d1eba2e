"""`sum`, `prod`, `min` and `max`, as states that a loop carries."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ppl.compiler.constants import settle, tabulate
from ppl.compiler.indices import select
from ppl.compiler.tracer import Tracer
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Value, const


class Reduction(NamedTuple):
    name: str
    combine: np.ufunc
    identity: float

    def of(self, tracer: Tracer, values: Iterable[Node]) -> Node:
        """Of separately written values."""
        values = list(values) or [const(self.identity)]
        return functools.reduce(lambda a, b: tracer.compute(self.name, self.combine, a, b), values)

    def of_numbers(self, values: np.ndarray) -> Node:
        with np.errstate(all="ignore"):
            return const(self.combine.reduce(values, initial=self.identity))

    def step(self, so_far: Value, element: Value, counted: Value) -> Node:
        return select(counted, self.combine(so_far, element), so_far)

    def over(self, loop: Loop, element: Node, counted: Value = True) -> Node:
        """Of the passes of a loop in which `counted` holds."""
        terms = tabulate(loop, select(counted, element, self.identity))
        if terms is not None:
            return self.of_numbers(terms)
        total = loop.reduce(self.identity, lambda so_far: self.step(so_far, element, counted))
        return settle([total])[0]

    def generated(self, tracer: Tracer, count: Node, term: Callable[[Node], Node]) -> Node:
        """Of `term(0)`, ..., `term(count - 1)`."""
        loop = tracer.loop(count)
        with tracer.inside(*tracer.open, loop):
            element = term(loop.counter)
        return self.over(loop, element)


REDUCTIONS = {
    reduction.name: reduction
    for reduction in (
        Reduction("sum", np.add, 0.0),
        Reduction("prod", np.multiply, 1.0),
        Reduction("min", np.minimum, math.inf),
        Reduction("max", np.maximum, -math.inf),
    )
}
