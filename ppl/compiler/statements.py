"""Statements, in order: definitions, draws and loops."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from ppl.compiler import calls, laws, queries
from ppl.compiler.arrays import Array, Computed, Filled, Items, Numbers, Run
from ppl.compiler.constants import settle
from ppl.compiler.couples import Couples
from ppl.compiler.curves import Frame, Reports
from ppl.compiler.expressions import Expressions, as_scalar, truth
from ppl.compiler.overrides import Definition, Overrides
from ppl.compiler.scope import BROKEN, AlreadyReported, Scope, element_key
from ppl.compiler.tracer import show
from ppl.compiler.variables import Variables
from ppl.distributions import Law
from ppl.errors import ModelError
from ppl.graph.node import Node, const, number
from ppl.syntax import tree, walk
from ppl.syntax.parser import MAX_ERRORS


class Statements:
    """Compiles a model once, under one set of overrides, and collects its errors."""

    def __init__(
        self, expressions: Expressions, overrides: Sequence[Definition], given: Scope
    ) -> None:
        self.expressions, self.tracer = expressions, expressions.tracer
        self.top = Scope(given)
        self.errors: list[ModelError] = []
        self._definers: dict[str, list[tree.Statement]] = {}
        for statement in expressions.names.statements:
            for name in walk.defined_names(statement):
                self._definers.setdefault(name, []).append(statement)
        self.variables = Variables(self.tracer, self._definers)
        self.overrides = Overrides(expressions, overrides, self._definers)
        self.couples = Couples(expressions, self.variables, self.overrides.originals)
        self.reports = Reports(expressions, self.variables)
        self._frames: tuple[Frame, ...] = ()
        self._waiting: list[tuple[tree.Report, tuple[Frame, ...]]] = []
        self._finished: dict[int, bool] = {}
        expressions.names.on_missing = self._define_early

    def run(self) -> None:
        for statement in self.expressions.names.statements:
            self._top_level(statement)
        for name, value in self.top.names.items():
            unread = isinstance(value, Node) and name not in self.expressions.names.read
            if unread and (fault := self.tracer.fault(value)):
                self.errors.append(fault)

    def _top_level(self, statement: tree.Statement) -> None:
        if id(statement) in self._finished:
            return
        self._finished[id(statement)] = False
        around = self._frames, self._waiting, self.variables.anchor
        self._frames, self._waiting = (), []
        with self.tracer.inside():
            self._guarded(statement, self.top)
            for report, frames in self._waiting:
                with self._reporting(report):
                    self.reports.add(report, frames, self.top)
        self._frames, self._waiting, self.variables.anchor = around
        self._finished[id(statement)] = True

    def _define_early(self, name: tree.Name) -> Any:
        """An override may read a name that the model defines after the one it replaces."""
        if not self.overrides.underway or name.text not in self._definers:
            return None
        for statement in self._definers[name.text]:
            if self._finished.get(id(statement)) is False:
                if self.expressions.names.is_built_in(name.text) or name.text in ("e", "pi"):
                    return None
                hint = "a replacement may read its own base value, but nothing computed from it"
                raise ModelError(f"`{name.text}` would depend on itself", name.span, hint)
            self._top_level(statement)
        return self.top.find(name.text)

    @contextlib.contextmanager
    def _reporting(self, statement: tree.Statement) -> Iterator[None]:
        try:
            with self.tracer.at(statement.span):
                yield
        except ModelError as error:
            self.errors.append(error)
        except RecursionError:
            hint = "give some of its parts names of their own"
            self.errors.append(ModelError("this nests too deeply", statement.span, hint))
        except AlreadyReported:
            pass

    def _guarded(self, statement: tree.Statement, scope: Scope) -> None:
        """Compiles a statement. If it is wrong, later uses of its names are not reported too."""
        if len(self.errors) > MAX_ERRORS:
            return
        with self._reporting(statement):
            self._statement(statement, scope)
            return
        for name in walk.defined_names(statement):
            holder = scope.holder(name)
            if holder is None or isinstance(holder.names[name], Filled):
                indexed = any(target.position for target in walk.targets(statement))
                home = scope.parent if indexed and self._frames else scope
                (holder or home or scope).names[name] = BROKEN

    def _statement(self, statement: tree.Statement, scope: Scope) -> None:
        match statement:
            case tree.Assignment() | tree.Draw() | tree.Function():
                self._define(statement, scope)
            case tree.For():
                self._loop(statement, scope)
            case tree.Report():
                self._waiting.append((statement, self._frames))
            case tree.Couple():
                self.couples.add(statement, scope)
            case tree.Broken():
                raise AlreadyReported
            case _ if self._frames:
                word = "seed" if isinstance(statement, tree.Seed) else "scenario"
                raise ModelError(f"`{word}` cannot stand in a loop", hint="move it out")

    def _define(self, statement: Definition, scope: Scope) -> None:
        values = functools.cache(lambda name: self._values(statement, scope, name))
        targets = walk.targets(statement)
        for part, target in enumerate(targets):
            index, name = None, target.name.text
            if target.position is None:
                scope.refuse_second(target.name)
            else:
                index = self._index(target.position, scope)
                name += f"[{show(index.attr)}]" if index.op == "const" else ""
            base = functools.partial(
                lambda k, name: values(name)[k], part, name if len(targets) == 1 else ""
            )
            value = self.overrides.value(target, index, base, self._values, scope, name)
            if index is None:
                scope.define(target.name, _named(value, name))
            else:
                self._set_element(target, index, value, scope)

    def _values(self, statement: Definition, scope: Scope, name: str) -> list[Any]:
        if isinstance(statement, tree.Function):
            return [calls.function(self.expressions, statement, scope)]
        if isinstance(statement, tree.Draw):
            return self._draw(statement, scope, name)
        value = self.expressions.value(statement.value, scope)
        if isinstance(value, Law):
            hint = f"write `{statement.target.span.text} ~ ...` to draw from it"
            raise ModelError("`=` cannot name a distribution", statement.value.span, hint)
        return [value]

    def _draw(self, statement: tree.Draw, scope: Scope, name: str) -> list[Any]:
        expressions, variables, targets = self.expressions, self.variables, statement.targets
        word, position = targets[0].name.text, targets[0].position
        spellings = [word, element_key(word, position)] if position else [word]
        law = laws.law(expressions, statement.law, Scope(scope, {laws.DRAWN: spellings}))
        via = statement.via and queries.options(expressions, variables, statement.via, scope)
        if len(targets) > 1:
            name = ", ".join(target.name.text for target in targets)
            if law.size != len(targets):
                raise ModelError(
                    f"this draws {law.size or 'one'} value{'s' * bool(law.size)}, "
                    f"but there are {len(targets)} names",
                    statement.law.span,
                    "match the names to the components, or draw each name in its own statement",
                )
        fills = bool(self._frames) and any(
            array.word == word for array, _ in self._frames[-1].runs.values()
        )
        variable = variables.new(name, len(self._frames) > fills, law, statement.span, via)
        if law.size is None:
            return [variables.draws[variable]]
        if len(targets) > 1:
            return [variables.draw(variable, k) for k in range(law.size)]
        return [Computed(self.tracer, const(law.size), functools.partial(variables.draw, variable))]

    def _index(self, position: tree.Expression, scope: Scope) -> Node:
        index = self.expressions.whole(position, scope, "an index")
        if number(index) in (float("inf"), -float("inf")):
            raise ModelError("an index must be finite", position.span, "use a whole number")
        return self.expressions.needed(index, position.span)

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

    def _set_element(self, target: tree.Target, index: Node, value: Any, scope: Scope) -> None:
        if isinstance(value, Array):
            hint = "fill one array per component: `(x[i], y[i]) ~ ...`, or use a local name"
            raise ModelError("an element must be a number, not an array", target.span, hint)
        element = as_scalar(value, target.span)
        frame = self._frames[-1] if self._frames else None
        with self.tracer.at(target.span):
            if frame and frame.loop.id in index.loops:
                self._run(frame, target, index).define(element)
                self._refuse_missing_start(frame, element)
            elif frame and (
                index.op != "const"
                or any(a.word == target.name.text for a, _ in frame.runs.values())
            ):
                hint = (
                    f"index it with `{frame.statement.variable.text}`, or move it out of the loop"
                )
                raise ModelError("every pass would define this same element", hint=hint)
            elif index.op == "const":
                self._array(target.name, scope).add_single(int(index.attr), element)
            else:
                run = Run(self.tracer, self.tracer.loop(const(1)), index, const(1), ())
                self._array(target.name, scope).add_run(run)
                run.define(element)
                run.close(const(1))

    def _refuse_missing_start(self, frame: Frame, element: Node) -> None:
        """A recurrence with no starting value is undefined in every pass."""
        for _, run in frame.runs.values():
            if run.element is element and frame.loop.most_passes != 0:
                for value in (element, *run.starts_needed()):
                    if fault := self.tracer.fault(value):
                        raise fault

    def _run(self, frame: Frame, target: tree.Target, index: Node) -> Run:
        if target.span.start not in frame.runs:
            first = self.tracer.indices.simplified(index - frame.loop.counter)
            if frame.loop.id in first.loops:
                counter = frame.statement.variable.text
                hint = f"index it with `{counter}`, or `{counter}` plus or minus a fixed number"
                raise ModelError("a loop fills an array one element after another", hint=hint)
            assert frame.scope.parent is not None
            if target.name.text in frame.scope.names:
                frame.scope.refuse_second(target.name)
            run = Run(self.tracer, frame.loop, first, frame.passes, self.tracer.open[:-1])
            array = self._array(target.name, frame.scope.parent)
            array.add_run(run)
            frame.runs[target.span.start] = array, run
        return frame.runs[target.span.start][1]

    def _loop(self, statement: tree.For, scope: Scope) -> None:
        tracer, until = self.tracer, statement.until
        first, last = self.expressions.range(statement.range, scope, endless=bool(until))
        count = tracer.count(first, last)
        loop = tracer.loop(count, fresh=bool(until))
        body = Scope(scope)
        body.define(statement.variable, tracer.indices.simplified(loop.counter + first))
        frame = Frame(statement, loop, first, count, body, {})
        if not self._frames:
            self.variables.anchor = [*walk.defined_names(statement), statement.variable.text][0]
        self._frames += (frame,)
        with tracer.inside(*tracer.open, loop):
            self._declare_arrays(frame)
            for line in statement.body:
                self._guarded(line, body)
            for array, run in frame.runs.values():
                if run.element is None:
                    run.define(const(0))
                    scope.names[array.word] = BROKEN
            if until:
                with self._reporting(statement):
                    stop = self.expressions.scalar(until, body)
                    loop.stop_when(tracer.mark(truth(self.expressions.needed(stop, until.span))))
        self._frames = self._frames[:-1]
        passes = self._passes_made(frame) if until else count
        for _, run in frame.runs.values():
            run.close(passes)

    def _declare_arrays(self, frame: Frame) -> None:
        """A pass may read earlier elements of an array that is defined further down its body."""
        for target in (target for line in frame.statement.body for target in walk.targets(line)):
            if target.position:
                # Whatever is wrong here is reported when the statement's own turn comes.
                with contextlib.suppress(ModelError, AlreadyReported):
                    index = self._index(target.position, frame.scope)
                    if frame.loop.id in index.loops:
                        self._run(frame, target, index)

    def _passes_made(self, frame: Frame) -> Node:
        tracer, loop = self.tracer, frame.loop
        passes = tracer.mark(loop.reduce(0.0, lambda so_far: so_far + 1))
        if not self.errors:
            (passes,) = settle([passes])
        if passes.op != "const":
            low, high = tracer.indices.bounds(loop.count)
            tracer.indices.declare(passes, min(low, 1), high)
            tracer.reopenable(loop, passes)
        return passes


def _named(value: Any, name: str) -> Any:
    """A value as its new name holds it; an array's messages then use that name."""
    if isinstance(value, Filled):
        return value.copy()
    if isinstance(value, Numbers | Items | Computed) and "`" not in value.name:
        value.name = f"`{name}`"
    return value
