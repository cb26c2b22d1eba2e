"""What names mean at a place in the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ppl.compiler.arrays import Array
from ppl.distributions import Law
from ppl.errors import ModelError, Span
from ppl.graph.node import Node
from ppl.syntax import tree


class AlreadyReported(Exception):
    """The statement uses a name whose own definition was wrong."""


BROKEN = object()


class Scope:
    def __init__(self, parent: Scope | None = None, names: dict[str, Any] | None = None) -> None:
        self.parent, self.names = parent, names or {}
        self.places: dict[str, Span] = {}

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def holder(self, name: str) -> Scope | None:
        return next((scope for scope in self.chain() if name in scope.names), None)

    def find(self, name: str) -> Any:
        holder = self.holder(name)
        if holder and holder.names[name] is BROKEN:
            raise AlreadyReported
        return holder.names[name] if holder else None

    def refuse_second(self, name: tree.Name) -> None:
        if self.find(name.text) is None:
            return
        holder = self.holder(name.text)
        place = holder.places.get(name.text) if holder else None
        hint = "a name has one value in each sample: choose another, or use a `scenario`"
        where = f" on line {place.line}" if place else ""
        if holder and holder.parent is None:
            where = ", by `data=` or `functions=`"
            hint = "remove one of the two; `set=` replaces a definition of the model"
        elif holder is not self:
            hint = "to accumulate, write `sum(...)`, or fill an array: `s[i] = s[i-1] + ...`"
        raise ModelError(f"`{name.text}` is already defined{where}", name.span, hint)

    def define(self, name: tree.Name, value: Any) -> None:
        self.names[name.text], self.places[name.text] = value, name.span


class Function(NamedTuple):
    """A function of the model, with the names that its body reads."""

    definition: tree.Function
    scope: Scope


def kind_of(value: Any) -> str:
    for kind, words in (Node, "a number"), (Array, "an array"), (Law, "a distribution"):
        if isinstance(value, kind):
            return words
    return "text" if isinstance(value, str) else "a function"


def element_key(name: str, position: tree.Expression) -> str:
    """`s[t]` as a name, for a density or a scenario that reads the element it defines."""
    return f"{name}[{''.join(position.span.text.split())}]"
