"""`for` statements, and the arrays that indexed definitions fill."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ppl.compiler.arrays import Array, Filled, Run
from ppl.compiler.constants import settle
from ppl.compiler.expressions import Expressions, as_scalar, truth
from ppl.compiler.scope import BROKEN, AlreadyReported, Scope
from ppl.errors import ModelError
from ppl.graph.loops import Loop
from ppl.graph.node import Node, const, number
from ppl.syntax import tree, walk


class Frame(NamedTuple):
    """A loop statement being compiled. `runs` has the arrays it fills, by their targets' places."""

    statement: tree.For
    loop: Loop
    first: Node
    passes: Node
    outside: Scope
    scope: Scope
    runs: dict[int, tuple[Filled, Run]]


class Loops:
    """`frames` are the loop statements being compiled, outermost first."""

    def __init__(self, expressions: Expressions) -> None:
        self.expressions, self.tracer = expressions, expressions.tracer
        self.frames: tuple[Frame, ...] = ()

    @contextlib.contextmanager
    def opened(self, statement: tree.For, scope: Scope) -> Iterator[Frame]:
        """The frame in which to compile a loop's body."""
        tracer, early = self.tracer, statement.until is not None
        first, last = self.expressions.range(statement.range, scope, endless=early)
        count = tracer.count(first, last)
        loop = tracer.loop(count, fresh=early)
        frame = Frame(statement, loop, first, count, scope, Scope(scope), {})
        frame.scope.define(statement.variable, tracer.indices.simplified(loop.counter + first))
        self.frames += (frame,)
        try:
            with tracer.inside(*tracer.open, loop):
                self._declare_arrays(frame)
                yield frame
        finally:
            self.frames = self.frames[:-1]
        passes = self._passes_made(frame) if number(loop.until) != 0 else count
        for _, run in frame.runs.values():
            run.close(passes)

    def stop(self, frame: Frame) -> None:
        """Finishes a loop's body, with its `until` if it has one."""
        unfinished = [(array, run) for array, run in frame.runs.values() if run.element is None]
        for array, run in unfinished:
            run.define(const(0))
            frame.outside.names[array.word] = BROKEN
        if (until := frame.statement.until) is None:
            return
        try:
            if unfinished:
                raise AlreadyReported
            stop = self.expressions.needed(self.expressions.scalar(until, frame.scope), until.span)
            if number(stop) == 0 and number(frame.passes) == math.inf:
                hint = "make it depend on the pass, or give the loop an upper end"
                raise ModelError(
                    "this condition never holds, so the loop never ends", until.span, hint
                )
        except (ModelError, AlreadyReported):
            frame.outside.names |= {array.word: BROKEN for array, _ in frame.runs.values()}
            raise
        frame.loop.stop_when(self.tracer.mark(truth(stop)))

    def _declare_arrays(self, frame: Frame) -> None:
        """A pass may read earlier elements of an array that is defined further down its body."""
        for target in (target for line in frame.statement.body for target in walk.targets(line)):
            if target.position:
                # Whatever is wrong here is reported when the statement's own turn comes.
                with contextlib.suppress(ModelError, AlreadyReported):
                    index = self.index(target.position, frame.scope)
                    if frame.loop.id in index.loops:
                        self._run(frame, target, index)

    def _passes_made(self, frame: Frame) -> Node:
        """The length of a loop that may stop early."""
        tracer, loop = self.tracer, frame.loop
        (passes,) = settle([tracer.mark(loop.reduce(0.0, lambda so_far: so_far + 1))])
        if passes.op != "const":
            low, high = tracer.indices.bounds(loop.count)
            tracer.indices.declare(passes, min(low, 1), high)
            tracer.reopenable(loop, passes)
        return passes

    def is_filling(self, name: str, scope: Scope) -> bool:
        """Whether the innermost loop fills the array of this name."""
        array = scope.find(name)
        runs = array.runs if isinstance(array, Filled) and self.frames else []
        return any(run.filling and run.loop is self.frames[-1].loop for run in runs)

    def index(self, position: tree.Expression, scope: Scope) -> Node:
        index = self.expressions.whole(position, scope, "an index")
        if number(index) in (math.inf, -math.inf):
            raise ModelError("an index must be finite", position.span, "use a whole number")
        return self.expressions.needed(index, position.span)

    def set_element(self, target: tree.Target, index: Node, value: Any, scope: Scope) -> None:
        if isinstance(value, Array):
            hint = "fill one array per component: `(x[i], y[i]) ~ ...`, or use a local name"
            raise ModelError("an element must be a number, not an array", target.span, hint)
        element = as_scalar(value, target.span)
        frame = self.frames[-1] if self.frames else None
        with self.tracer.at(target.span):
            if frame and frame.loop.id in index.loops:
                self._fill(self._run(frame, target, index), element)
            elif frame and (index.op != "const" or self.is_filling(target.name.text, scope)):
                hint = (
                    f"index it with `{frame.statement.variable.text}`, or move it out of the loop"
                )
                raise ModelError("every pass would define this same element", hint=hint)
            elif index.op == "const":
                self._array(target.name, scope).add_single(int(index.attr), element)
            else:
                # An element at a random index is a run of one pass.
                run = Run(self.tracer, self.tracer.loop(const(1)), index, const(1), ())
                self._array(target.name, scope).add_run(run)
                run.define(element)
                run.close(const(1))

    def _fill(self, run: Run, element: Node) -> None:
        run.define(element)
        # A recurrence with no starting value is undefined in every pass.
        for value in (element, *run.starts_needed()):
            if (fault := self.tracer.fault(value)) and run.loop.most_passes != 0:
                raise fault

    def _run(self, frame: Frame, target: tree.Target, index: Node) -> Run:
        if target.span.start not in frame.runs:
            first, step = self._progression(frame, index)
            if target.name.text in frame.scope.names:
                frame.scope.refuse_second(target.name)
            run = Run(self.tracer, frame.loop, first, frame.passes, self.tracer.open[:-1], step)
            array = self._array(target.name, frame.outside)
            array.add_run(run)
            frame.runs[target.span.start] = array, run
        return frame.runs[target.span.start][1]

    def _progression(self, frame: Frame, index: Node) -> tuple[Node, int]:
        """An index's value in the first pass, and its change from one pass to the next."""
        indices, counter, word = self.tracer.indices, frame.loop.counter, frame.statement.variable
        step = int(indices.form(index).terms.get(counter, 1))
        first = indices.simplified(index, minus=step * counter)
        if frame.loop.id in first.loops:
            hint = f"use an index like `{word.text} + 1`, `n - {word.text}` or `2 * {word.text}`"
            raise ModelError("a loop fills an array in equal steps", hint=hint)
        if step != 1 and (frame.statement.until or not first.op == frame.passes.op == "const"):
            hint = f"index it with `{word.text}`, and read it in the order that you need"
            message = "only a loop with constant bounds can fill an array backwards or in strides"
            raise ModelError(message, hint=hint)
        return first, step

    def _array(self, name: tree.Name, scope: Scope) -> Filled:
        """The array that a statement adds to. One from outside is extended for this pass only."""
        found = scope.find(name.text)
        if not isinstance(found, Filled):
            scope.refuse_second(name)
            scope.define(name, Filled(self.tracer, name.text))
        elif name.text not in scope.names:
            scope.define(name, found.copy())
        array: Filled = scope.names[name.text]
        return array
