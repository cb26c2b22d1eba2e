"""The definitions that a scenario, or a `--set`, puts in place of the model's own."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from ppl.compiler.arrays import Array, listed
from ppl.compiler.expressions import Expressions, as_scalar
from ppl.compiler.indices import select
from ppl.compiler.scope import Scope, element_key
from ppl.errors import ModelError, did_you_mean
from ppl.graph.node import Node, number
from ppl.syntax import tree, walk

Definition = tree.Assignment | tree.Draw | tree.Function
Values = Callable[[Definition, Scope, str], list[Any]]
"""Compiles a definition's right side, in a scope and under a name: one value for each target."""


class Override(NamedTuple):
    definition: Definition
    target: tree.Target
    part: int


class Overrides:
    """Overrides of one name apply in order, each reading the value that the one before left."""

    def __init__(
        self, expressions: Expressions, definitions: Sequence[Definition], top: Collection[str]
    ) -> None:
        self.expressions, self.top = expressions, top
        self.originals: dict[Node, Node | None] = {}
        self.underway = 0
        self._by_name: dict[str, list[Override]] = defaultdict(list)
        self._used: set[int] = set()
        self._joint: dict[Any, list[Any]] = {}
        for definition in definitions:
            for part, target in enumerate(walk.targets(definition)):
                self._by_name[target.name.text].append(Override(definition, target, part))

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

        if position is None:
            return new(base)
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
        if number(index) is not None:
            return new(base)
        old = base()
        mixed = select(index == place, as_scalar(new(base), override.target.span), old)
        self.originals[mixed] = old
        return mixed

    def _new(
        self,
        override: Override,
        scope: Scope,
        old: Callable[[], Any],
        compile_values: Callable[[Definition], list[Any]],
    ) -> Any:
        definition, target, part = override
        self._used.add(id(target))
        word = target.name.text
        original = None
        if _reads_itself(definition, target):
            original = old()
            scope.names[element_key(word, target.position) if target.position else word] = original
        key = id(definition), self.expressions.tracer.open
        if len(walk.targets(definition)) == 1 or key not in self._joint:
            self._joint[key] = self._read(lambda: compile_values(definition))
        value = self._joint[key][part]
        if isinstance(value, Node) and value is not original:
            self.originals.setdefault(value, original if isinstance(original, Node) else None)
        return value

    def _read(self, work: Callable[[], Any]) -> Any:
        self.underway += 1
        try:
            return work()
        finally:
            self.underway -= 1

    def unused(self, known: Collection[str]) -> list[ModelError]:
        errors = []
        for word, overrides in self._by_name.items():
            for target in (override.target for override in overrides):
                if id(target) not in self._used:
                    hint = did_you_mean(word, set(known) - {word}) if word not in known else None
                    hint = hint or "only what the model defines with `=` or `~` can be replaced"
                    message = f"the model has no `{target.span.text}` to replace"
                    errors.append(ModelError(message, target.span, hint))
        return errors


def _reads_itself(definition: Definition, target: tree.Target) -> bool:
    if not isinstance(definition, tree.Draw):
        return target.name.text in walk.names_in(definition[-1])
    # In a density the name is the variable, and in `beta ~ beta(2, 3)` it is the family.
    uses = () if isinstance(definition.law, tree.Density) else walk.uses(definition.law)
    return any(
        name.text == target.name.text and (target.position or not applied) for name, applied in uses
    )
