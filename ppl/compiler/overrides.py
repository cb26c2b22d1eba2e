"""The definitions that a scenario, or a `--set`, puts in place of the model's own."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from ppl.compiler.arrays import Array, listed
from ppl.compiler.expressions import as_scalar
from ppl.compiler.indices import all_of, select
from ppl.compiler.loops import Loops
from ppl.compiler.scope import Scope, element_key
from ppl.errors import ModelError, did_you_mean
from ppl.graph.node import Node, as_node, number
from ppl.syntax import tree, walk

Definition = tree.Assignment | tree.Draw | tree.Function
Values = Callable[[Definition, Scope, str], list[Any]]
"""Compiles a definition's right side, in a scope and under a name: one value for each target."""


class Line(NamedTuple):
    """A replacing definition, and the scenario's loop that it stands in."""

    definition: Definition
    loop: tree.For | None = None


class Override(NamedTuple):
    definition: Definition
    loop: tree.For | None
    target: tree.Target
    part: int


class Overrides:
    """Overrides of one name apply in order, each reading the value that the one before left."""

    def __init__(self, loops: Loops, lines: Sequence[Line], top: Collection[str]) -> None:
        self.loops, self.expressions, self.top = loops, loops.expressions, top
        self.originals: dict[Node, list[Node]] = {}
        self.underway = 0
        self._by_name: dict[str, list[Override]] = defaultdict(list)
        self._used: set[int] = set()
        self._joint: dict[Any, list[Any]] = {}
        for definition, loop in lines:
            for part, target in enumerate(walk.targets(definition)):
                self._by_name[target.name.text].append(Override(definition, loop, target, part))

    def value(
        self,
        target: tree.Target,
        index: Node | None,
        base: Callable[[], Any],
        compile_values: Values,
        scope: Scope,
        name: str,
    ) -> Any:
        """What `target` is defined as. The base is compiled only if something reads it."""
        for override in self._by_name.get(target.name.text, ()):
            base = functools.cache(
                functools.partial(
                    self._apply, override, target, index, base, compile_values, scope, name
                )
            )
        return base()

    def _apply(
        self,
        override: Override,
        target: tree.Target,
        index: Node | None,
        base: Callable[[], Any],
        compile_values: Values,
        scope: Scope,
        name: str,
    ) -> Any:
        position, word = override.target.position, target.name.text
        inner = Scope(scope)

        def new(old: Callable[[], Any], name: str = name) -> Any:
            return self._new(override, inner, old, lambda d: compile_values(d, inner, name))

        if override.loop:
            chosen = self._passes(override, override.loop, target, inner)
            return self._where(chosen, new, base, override)
        if position is None:
            value = new(base)
            if index is not None and isinstance(value, Array):
                hint = f"replace its elements, as in `{word}[i] = [1, 2, 3][i]`"
                message = f"`{word}` is filled element by element, so an array cannot replace it"
                raise ModelError(message, override.definition.span, hint)
            return value
        if not walk.names_in(position) <= set(self.top):
            if index is None or not index.loops:
                return base()
            if isinstance(position, tree.Name):
                inner.names[position.text] = index
            elif target.position and element_key("", position) != element_key("", target.position):
                return base()
            return new(base)
        place = self._read(lambda: self.expressions.constant(position, scope, "a replaced index"))
        if index is None:
            array = base()
            if not isinstance(array, Array) or place not in range(1, int(array.length.attr) + 1):
                return array
            inner.names[word], items = array, list(array.items())
            items[int(place) - 1] = new(lambda: items[int(place) - 1], f"{word}[{place:g}]")
            return listed(array.tracer, items)
        low, high = self.expressions.tracer.indices.bounds(index)
        if not low <= place <= high:
            return base()
        return self._where(as_node(index == place), new, base, override)

    def _passes(
        self, override: Override, loop: tree.For, target: tree.Target, scope: Scope
    ) -> Node:
        """Whether a scenario's loop covers the open pass. Gives its variable a value in `scope`."""
        if not self.loops.frames or (target.position is None) != (override.target.position is None):
            return as_node(False)
        frame, indices = self.loops.frames[-1], self.expressions.tracer.indices
        first, last = self._read(lambda: self.expressions.range(loop.range, scope, endless=True))
        current = scope.names[loop.variable.text] = frame.scope.names[frame.statement.variable.text]
        if target.position and override.target.position:
            own = self.loops.index(target.position, frame.scope)
            if indices.difference(self.loops.index(override.target.position, scope), own) != 0:
                return as_node(False)
        if first is frame.first and self.expressions.tracer.count(first, last) is frame.passes:
            return as_node(True)
        low, high = indices.bounds(current)
        if not (first.op == last.op == "const" and low <= first.attr <= last.attr <= high):
            return as_node(False)
        return all_of(indices.at_most(first, current), indices.at_most(current, last))

    def _where(
        self, chosen: Node, new: Callable[..., Any], base: Callable[[], Any], override: Override
    ) -> Any:
        """The new value in the chosen passes, and the base in the others."""
        if (known := number(chosen)) is not None:
            return new(base) if known else base()
        old, span = base(), override.target.span
        value = as_scalar(new(base), span)
        mixed = select(chosen, value, as_scalar(old, span))
        if mixed is not old:
            redrawn = isinstance(override.definition, tree.Draw)
            self.originals[mixed] = [old, value] if redrawn else [old]
        return mixed

    def _new(
        self,
        override: Override,
        scope: Scope,
        old: Callable[[], Any],
        compile_values: Callable[[Definition], list[Any]],
    ) -> Any:
        definition, _, target, part = override
        self._used.add(id(target))
        word = target.name.text
        original = None
        if _reads_itself(definition, target):
            original = old()
            scope.names[element_key(word, target.position) if target.position else word] = original
        key = id(definition), scope.parent
        if len(walk.targets(definition)) == 1 or key not in self._joint:
            self._joint[key] = self._read(lambda: compile_values(definition))
        value = self._joint[key][part]
        if isinstance(value, Node) and value is not original:
            self.originals.setdefault(value, [original] if isinstance(original, Node) else [])
        return value

    def _read(self, work: Callable[[], Any]) -> Any:
        self.underway += 1
        try:
            return work()
        finally:
            self.underway -= 1

    def unknown(self) -> list[ModelError]:
        """An error for each name that the model defines nowhere."""
        lines = walk.flattened(self.expressions.names.statements)
        known = {target.name.text for line in lines for target in walk.targets(line)}
        return [
            _nothing_to_replace(override, did_you_mean(word, known))
            for word, overrides in self._by_name.items()
            for override in overrides
            if word not in known
        ]

    def unused(self) -> list[ModelError]:
        hint = "a scenario's loop has the range of the model's loop, or a constant part of it"
        return [
            _nothing_to_replace(override, hint if override.loop else None)
            for overrides in self._by_name.values()
            for override in overrides
            if id(override.target) not in self._used
        ]


def _nothing_to_replace(override: Override, hint: str | None) -> ModelError:
    span = override.target.span
    hint = hint or "only what the model defines with `=` or `~` can be replaced"
    return ModelError(f"the model has no `{span.text}` to replace", span, hint)


def _reads_itself(definition: Definition, target: tree.Target) -> bool:
    if not isinstance(definition, tree.Draw):
        return target.name.text in walk.names_in(definition[-1])
    # In a density the name is the variable, and in `beta ~ beta(2, 3)` it is the family.
    uses = () if isinstance(definition.law, tree.Density) else walk.uses(definition.law)
    return any(
        name.text == target.name.text and (target.position or not applied) for name, applied in uses
    )
