"""Questions about a syntax tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ppl.syntax import tree


class Use(NamedTuple):
    """A name that an expression reads. It is `applied` if a bracket follows."""

    name: tree.Name
    applied: bool


def parts(root: Any) -> Iterator[tuple[Any, frozenset[str]]]:
    """Each node of an expression, with the generator variables in force there."""
    stack: list[tuple[Any, frozenset[str]]] = [(root, frozenset())]
    while stack:
        node, bound = stack.pop()
        if hasattr(node, "span"):
            yield node, bound
        if isinstance(node, tree.Generator):
            stack += [(node.element, bound | {node.variable.text}), (node.range, bound)]
        elif isinstance(node, tree.Keyword):
            stack.append((node.value, bound))
        elif isinstance(node, tuple | list):
            stack += [(part, bound) for part in reversed(node)]


def uses(root: Any) -> Iterator[Use]:
    head = None
    for node, bound in parts(root):
        if isinstance(node, tree.Call | tree.Index):
            head = node.head
        elif isinstance(node, tree.Name) and node.text not in bound:
            yield Use(node, node is head)


def names_in(root: Any) -> set[str]:
    return {use.name.text for use in uses(root)}


def targets(statement: tree.Statement) -> list[tree.Target]:
    """What one statement defines, leaving aside the body of a loop."""
    match statement:
        case tree.Assignment():
            return [statement.target]
        case tree.Draw():
            return statement.targets
        case tree.Function():
            return [tree.Target(statement.name.span, statement.name, None)]
    return []


def defined_names(statement: tree.Statement) -> list[str]:
    """The names that are visible after a statement: for a loop, those of the arrays it fills."""
    if isinstance(statement, tree.Broken):
        return statement.names
    if isinstance(statement, tree.For):
        inner = [target for line in statement.body for target in targets(line)]
        return [target.name.text for target in inner if target.position]
    return [target.name.text for target in targets(statement)]


def flattened(statements: Iterable[tree.Statement]) -> Iterator[tree.Statement]:
    """Statements, with those inside their loops."""
    for statement in statements:
        yield statement
        if isinstance(statement, tree.For):
            yield from flattened(statement.body)
