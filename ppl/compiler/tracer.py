"""Building nodes that remember where they were written, and loops that later code can reopen."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from ppl.compiler.constants import settle
from ppl.compiler.indices import Indices, shift
from ppl.errors import ModelError, Span
from ppl.graph.logic import check
from ppl.graph.loops import PASS_LIMIT, Loop
from ppl.graph.node import Node, Value, as_node, const, make, number
from ppl.graph.walk import order, rebuild

Sites = dict[int, tuple[Span, Node]]


def show(value: float) -> str:
    return f"{value:.12g}"


class Tracer:
    """The state that formulas are built in. `span` is the text being compiled."""

    def __init__(self, span: Span, sites: Sites) -> None:
        self.span, self.sites = span, sites
        self.indices = Indices()
        self.open: tuple[Loop, ...] = ()
        self.loops: list[Loop] = []
        self._reopenable: dict[Hashable, Loop] = {}
        self._wholes: dict[Node, Node] = {}
        self._faults: dict[int, ModelError] = {}

    @contextlib.contextmanager
    def at(self, span: Span) -> Iterator[None]:
        """Places new nodes, and errors that have no place yet, at `span`."""
        around, self.span = self.span, span
        try:
            yield
        except ModelError as error:
            error.at(span)
            raise
        finally:
            self.span = around

    def mark(self, value: Value) -> Node:
        """`value` as a node, with its new parts placed at the current text."""
        root = as_node(value)
        for node in order([root], lambda node: node.id not in self.sites):
            self.sites[node.id] = (self.span, node)
        return root

    def moved(self, node: Node, args: Sequence[Node]) -> Node:
        """The same operation on other arguments, at the same place in the text."""
        new = rebuild(node, args)
        if new.op == "const" and math.isnan(new.attr) and args:
            new = make(node.op, args, node.attr, node.dtype)
        if node.id in self.sites:
            self.sites.setdefault(new.id, (self.sites[node.id][0], new))
        return new

    def undefined(self, message: str, hint: str | None = None) -> Node:
        """A value known to be undefined. That is an error only if the value is needed."""
        parts = [const(math.nan), as_node(False), const(self.span.start)]
        node = self.mark(make("checked", parts, message))
        self._faults.setdefault(node.id, ModelError(message, self.span, hint))
        return node

    def fault(self, node: Node) -> ModelError | None:
        return self._faults.get(node.id)

    def needed(self, node: Node) -> Node:
        """`node` where a value must be had: computed if constant, refused if surely undefined."""
        if fault := self.fault(node):
            raise fault
        return settle([node])[0]

    def compute(self, name: str, formula: Callable[..., Value], *args: Node) -> Node:
        """A function or operator that is undefined wherever one of its arguments is."""
        for arg in args:
            if arg.id in self._faults:
                return arg
        result = as_node(formula(*args))
        if result.op != "const" or not math.isnan(result.attr):
            return self.mark(result)
        values = [show(arg.attr) if arg.op == "const" else "..." for arg in args]
        written = f"{name}({', '.join(values)})" if name[0].isalpha() else f" {name} ".join(values)
        return self.undefined(f"`{written}` is undefined", "keep it out of the result with `if`")

    def require(
        self, value: Node, holds: Value, message: str, shown: Node, hint: str | None = None
    ) -> Node:
        """`value`, undefined unless `holds`. `shown` fills the `{}` of the message."""
        if shown.id in self._faults:
            return shown
        known = number(holds)
        if known is None:
            return self.mark(check(value, holds, message, shown))
        if known:
            return value
        if shown.op == "const" or "{}" not in message:
            return self.undefined(message.replace("{}", show(number(shown) or 0)), hint)
        return self.mark(check(value, holds, message, shown))

    def whole(self, node: Node, what: str) -> Node:
        """An index or the end of a range. A constant may be off by rounding, as `0.3 / 0.1` is."""
        value = number(node)
        if value is not None and math.isfinite(value) and abs(value - round(value)) < 1e-9:
            return const(round(value))
        if self.fault(node) or self.indices.is_whole(node):
            return node
        if value is None:
            return self._checked_whole(node, what)
        if math.isinf(value):
            return node
        message = f"{what} must be a whole number, but is {show(value)}"
        return self.undefined(message, "use `round` or `floor`")

    def _checked_whole(self, node: Node, what: str) -> Node:
        """Checks `n` rather than `n + i - 1`, so that the rest can still be reasoned about."""
        terms, constant = self.indices.form(node)
        unsure = [term for term in terms if not self.indices.is_whole(term)]
        term = unsure[0] if len(unsure) == 1 and terms[unsure[0]] == 1 else node
        if constant % 1:
            term = node
        if term not in self._wholes:
            message = f"{what} must be a whole number, but is {{}}"
            self._wholes[term] = self.require(term, np.floor(term) == term, message, term)
            self.indices.declare(self._wholes[term], -math.inf, math.inf)
        if term is node:
            return self._wholes[term]
        return self.indices.simplified(self._wholes[term] + self.indices.simplified(node, term))

    def count(self, first: Node, last: Node) -> Node:
        """The number of whole numbers from `first` to `last`."""
        size: Value = self.indices.simplified(shift(last, 1), minus=first)
        low, high = self.indices.bounds(size)
        count = self.mark(size if low >= 0 else np.maximum(size, 0))
        self.indices.declare(count, max(low, 0), max(high, 0))
        return count

    def loop(self, count: Node, fresh: bool = False) -> Loop:
        """A loop inside the open ones. Loops of one count are one, so their passes line up."""
        if not fresh and (found := self._reopenable.get(self._key(count))):
            return found
        loop = Loop(count, self.span)
        counts = [outer.most_passes or 1 for outer in (*self.open, loop)]
        if math.prod(counts) > PASS_LIMIT:
            raise ModelError(
                f"this loop makes {math.prod(counts):,} passes for each sample",
                self.span,
                f"the limit is {PASS_LIMIT:,}, counting the loops around it; "
                "a model describes one sample, and `samples N` repeats it",
            )
        self.indices.declare(loop.counter, 0, self.indices.bounds(count)[1] - 1)
        self.loops.append(loop)
        if not fresh:
            self.reopenable(loop, count)
        return loop

    def reopenable(self, loop: Loop, passes: Node) -> None:
        self._reopenable[self._key(passes)] = loop

    def _key(self, count: Node) -> Hashable:
        return self.open[-1:], count

    @contextlib.contextmanager
    def inside(self, *loops: Loop) -> Iterator[None]:
        """Compiles inside exactly these loops, outermost first."""
        before, self.open = self.open, loops
        try:
            yield
        finally:
            self.open = before
