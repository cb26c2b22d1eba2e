"""Visiting and rewriting graphs, without recursion: a model may be thousands of nodes deep."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from ppl.graph.node import Node, Value, apply, as_node, make
from ppl.graph.ops import OPS


def order(roots: Iterable[Node], within: Callable[[Node], bool] | None = None) -> list[Node]:
    """Every node that `roots` need, each after its arguments. Nodes not `within` are not entered."""
    ordered: list[Node] = []
    seen: set[int] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            ordered.append(node)
        elif node.id not in seen and (within is None or within(node)):
            seen.add(node.id)
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return ordered


def rebuild(node: Node, args: Sequence[Node]) -> Node:
    """The same operation on other arguments."""
    if all(new is old for new, old in zip(args, node.args, strict=True)):
        return node
    if node.op in OPS:
        return as_node(apply(node.op, *args, attr=node.attr))
    return make(node.op, args, node.attr, node.dtype)


def rewrite(
    roots: Sequence[Node],
    rule: Callable[[Node, list[Node]], Value | None],
    within: Callable[[Node], bool] | None = None,
) -> list[Node]:
    """Rebuilds from the leaves up. `rule(node, new_args)` gives a replacement, or None to keep."""
    new: dict[int, Node] = {}
    for node in order(roots, within):
        args = [new.get(arg.id, arg) for arg in node.args]
        replacement = rule(node, args)
        new[node.id] = rebuild(node, args) if replacement is None else as_node(replacement)
    return [new.get(root.id, root) for root in roots]


def substitute(
    roots: Sequence[Node],
    replacements: Mapping[int, Value],
    within: Callable[[Node], bool] | None = None,
) -> list[Node]:
    """`roots` with nodes replaced, by id."""
    return rewrite(roots, lambda node, _: replacements.get(node.id), within)
