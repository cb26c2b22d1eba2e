"""Statements, in order: definitions, draws and loops."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from ppl.compiler import calls, laws, queries
from ppl.compiler.arrays import Computed, Filled, Items, Numbers
from ppl.compiler.couples import Couples
from ppl.compiler.curves import Reports
from ppl.compiler.expressions import Expressions
from ppl.compiler.loops import Frame, Loops
from ppl.compiler.overrides import Definition, Line, Overrides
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

    def __init__(self, expressions: Expressions, overrides: Sequence[Line], given: Scope) -> None:
        self.expressions, self.tracer = expressions, expressions.tracer
        self.top = Scope(given)
        self.errors: list[ModelError] = []
        self._definers: dict[str, list[tree.Statement]] = {}
        for statement in expressions.names.statements:
            for name in walk.defined_names(statement):
                self._definers.setdefault(name, []).append(statement)
        replaced = {name for line, _ in overrides for name in walk.defined_names(line)}
        self.variables = Variables(self.tracer, self._definers, replaced)
        self.loops = Loops(expressions)
        self.overrides = Overrides(self.loops, overrides, self._definers)
        self.couples = Couples(expressions, self.variables, self.overrides.originals)
        self.reports = Reports(expressions, self.variables)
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
        around = self.loops.frames, self._waiting, self.variables.anchor
        self.loops.frames, self._waiting = (), []
        with self.tracer.inside():
            self._guarded(statement, self.top)
            for report, frames in self._waiting:
                with self._reporting(report):
                    self.reports.add(report, frames, self.top)
        self.loops.frames, self._waiting, self.variables.anchor = around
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
                home = scope.parent if indexed and self.loops.frames else scope
                (holder or home or scope).names[name] = BROKEN

    def _statement(self, statement: tree.Statement, scope: Scope) -> None:
        match statement:
            case tree.Assignment() | tree.Draw() | tree.Function():
                self._define(statement, scope)
            case tree.For():
                self._loop(statement, scope)
            case tree.Report():
                self._waiting.append((statement, self.loops.frames))
            case tree.Couple():
                self.couples.add(statement, scope)
            case tree.Broken():
                raise AlreadyReported
            case _ if self.loops.frames:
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
                index = self.loops.index(target.position, scope)
                name += f"[{show(index.attr)}]" if index.op == "const" else ""
            base = functools.partial(
                lambda k, name: values(name)[k], part, name if len(targets) == 1 else ""
            )
            value = self.overrides.value(target, index, base, self._values, scope, name)
            if index is None:
                scope.define(target.name, _named(value, name))
            else:
                self.loops.set_element(target, index, value, scope)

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
        local = len(self.loops.frames) > self.loops.is_filling(word, scope)
        starts = (number(frame.first) for frame in self.loops.frames)
        firsts = tuple(1 if start is None else int(start) for start in starts)
        written = laws.written(expressions, statement.law, law) if law.operands else ""
        variable = variables.new(name, local, law, statement.span, via, firsts, written)
        if law.size is None:
            return [variables.draws[variable]]
        if len(targets) > 1:
            return [variables.draw(variable, k) for k in range(law.size)]
        return [Computed(self.tracer, const(law.size), functools.partial(variables.draw, variable))]

    def _loop(self, statement: tree.For, scope: Scope) -> None:
        if not self.loops.frames:
            self.variables.anchor = [*walk.defined_names(statement), statement.variable.text][0]
        with self.loops.opened(statement, scope) as frame:
            for line in statement.body:
                self._guarded(line, frame.scope)
            with self._reporting(statement):
                self.loops.stop(frame)


def _named(value: Any, name: str) -> Any:
    """A value as its new name holds it; an array's messages then use that name."""
    if isinstance(value, Filled):
        return value.copy()
    if isinstance(value, Numbers | Items | Computed) and "`" not in value.name:
        value.name = f"`{name}`"
    return value
