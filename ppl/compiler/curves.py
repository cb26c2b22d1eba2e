"""Queries inside loops: one result for each pass."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Iterator

from ppl.compiler import queries
from ppl.compiler.arrays import Run, Slice
from ppl.compiler.expressions import Expressions
from ppl.compiler.limits import MAX_EXPANSION, MAX_QUERIES
from ppl.compiler.loops import Frame
from ppl.compiler.scope import Scope
from ppl.compiler.size import too_large
from ppl.compiler.tracer import show
from ppl.compiler.variables import Variables
from ppl.errors import ModelError
from ppl.graph.loops import Loop
from ppl.graph.model import Options, Query
from ppl.graph.node import Node, const, number
from ppl.syntax import tree, walk
from ppl.syntax.tokens import one_line


class Reports:
    """The queries of a model. Those in a loop wait for its end, and are written out per pass."""

    def __init__(self, expressions: Expressions, variables: Variables) -> None:
        self.expressions, self.variables, self.tracer = expressions, variables, expressions.tracer
        self.queries: list[Query] = []
        self._labels: dict[tuple[str, str], tree.Report] = {}
        self._passes: list[tuple[Frame, Node]] = []
        self._runs: dict[tuple[Loop, Node], Run] = {}

    def add(self, report: tree.Report, frames: tuple[Frame, ...], scope: Scope) -> None:
        """Adds a statement's queries. `frames` are the finished loops around it."""
        self.expressions.expanding += bool(frames)
        try:
            self._expand(report, frames, scope)
        finally:
            self.expressions.expanding -= bool(frames)

    def _expand(self, report: tree.Report, frames: tuple[Frame, ...], scope: Scope) -> None:
        if not frames:
            self._add(report, scope)
            return
        frame = frames[0]
        count, first = (self._pinned(node) for node in (frame.passes, frame.first))
        if count.op != "const" or first.op != "const" or frame.statement.until:
            hint = "move it after the loop, and ask about `sum(a)`, `last(a)` or `a[3]`"
            raise ModelError(f"`{report.kind}` in a loop needs constant bounds", hint=hint)
        self._make_room(count.attr)
        start = self.expressions.expanded
        for position in range(int(count.attr)):
            with self._in_pass(frame, const(position)):
                inner = self._scope(frame, scope, report, const(first.attr + position))
                self._expand(report, frames[1:], inner)
            # The passes so far show what the rest will take.
            spent = self.expressions.expanded - start
            if start + spent * count.attr / (position + 1) > MAX_EXPANSION:
                raise too_large()

    @contextlib.contextmanager
    def _in_pass(self, frame: Frame, position: Node) -> Iterator[None]:
        self._passes.append((frame, position))
        try:
            with self.tracer.inside(*self.tracer.open, frame.loop):
                yield
        finally:
            self._passes.pop()

    def _scope(self, frame: Frame, around: Scope, report: tree.Report, index: Node) -> Scope:
        """What the report sees in one pass: its locals, and the arrays as filled so far."""
        scope, read = Scope(around, dict(frame.scope.names)), walk.names_in(report)
        for name in read & scope.names.keys():
            if isinstance(value := scope.names[name], Node):
                scope.names[name] = self._pinned(value)
        scope.names[frame.statement.variable.text] = index
        position = self._passes[-1][1]
        for place, (array, run) in frame.runs.items():
            if array.word in read and all(other.step == 1 for other in array.runs):
                last = self._pinned(run.first) + position - (place > report.span.start)
                first = self._pinned(array.first)
                scope.names[array.word] = so_far = Slice(array, first, last, first)
                so_far.name = array.name
        return scope

    def _pinned(self, node: Node, free: tuple[Loop, ...] = ()) -> Node:
        """A formula of the open passes, in the passes being written out of all but `free` loops."""
        for depth in reversed(range(len(self._passes))):
            frame, position = self._passes[depth]
            if frame.loop.id not in node.loops or frame.loop in free:
                continue
            if (run := self._runs.get((frame.loop, node))) is None:
                run = Run(
                    self.tracer, frame.loop, frame.first, frame.passes, self.tracer.open[:depth]
                )
                run.define(node)
                run.close(frame.passes)
                self._runs[frame.loop, node] = run
            node = self.tracer.mark(run.read(position))
        return node

    def _make_room(self, more: float) -> None:
        if len(self.queries) + more > MAX_QUERIES:
            hint = "ask at fewer points, or take the draws themselves with `ppl sample`"
            raise ModelError(f"a model may ask for at most {MAX_QUERIES:,} results", hint=hint)

    def _add(self, report: tree.Report, scope: Scope) -> None:
        self._make_room(1)
        stem, label = self._label(report, scope)
        if report.label:
            if earlier := self._labels.get((report.kind, label)):
                message = f"the label `{label}` is already used on line {earlier.span.line}"
                raise ModelError(message, report.label.span, "give each result its own label")
            self._labels[report.kind, label] = report
        query = queries.query(self.expressions, self.variables, report, label, scope)
        if self._passes:
            methods = tuple(map(self._pinned_method, query.methods))
            query = queries.mapped(dataclasses.replace(query, methods=()), self._pinned)
            query = dataclasses.replace(query, methods=methods, curve=stem)
        self.queries.append(query)

    def _pinned_method(self, method: Options) -> Options:
        """A proposal serves every pass of its variable's own loops."""
        proposals = tuple(
            (variable, queries.mapped(law, functools.partial(self._pinned, free=variable.loops)))
            for variable, law in method.proposals
        )
        args, kwargs = queries.mapped((method.args, method.kwargs), self._pinned)
        return dataclasses.replace(method, args=args, kwargs=kwargs, proposals=proposals)

    def _label(self, report: tree.Report, scope: Scope) -> tuple[str, str]:
        """A label without and with its indices."""
        if report.label:
            stem, positions = report.label.name.text, report.label.positions
        else:
            stem, positions = one_line(report.value.span), []
            stem += f" | {one_line(report.condition.span)}" if report.condition else ""
        values = [self.expressions.constant(node, scope, "a label's index") for node in positions]
        if not positions:
            values = [number(self._pinned(f.first) + k) or 0 for f, k in self._passes]
        return stem, stem + "".join(f"[{show(value)}]" for value in values)
