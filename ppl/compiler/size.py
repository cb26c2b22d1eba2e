"""How large a model is with its function calls written out, known before any of them is."""

from __future__ import annotations

from ppl.compiler.limits import MAX_EXPANSION
from ppl.errors import ModelError, Span
from ppl.syntax import tree, walk


def refuse_oversize(statements: list[tree.Statement]) -> None:
    sizes: dict[str, int] = {}
    total = 0
    for statement in walk.flattened(statements):
        if isinstance(statement, tree.Function):
            own = sum(1 for _ in walk.parts(statement.body))
            sizes[statement.name.text] = own + _called(statement.body, sizes)
            if sizes[statement.name.text] > MAX_EXPANSION:
                raise too_large(statement.name.span)
        elif sizes and not isinstance(statement, tree.For | tree.Scenario):
            total += _called(statement, sizes)
            if total > MAX_EXPANSION:
                raise too_large(statement.span)


def _called(root: tree.Statement | tree.Expression, sizes: dict[str, int]) -> int:
    calls = (node for node, _ in walk.parts(root) if isinstance(node, tree.Call))
    return sum(sizes.get(call.head.text, 0) for call in calls)


def too_large(span: Span | None = None) -> ModelError:
    return ModelError(
        f"written out, the model's functions and curves pass {MAX_EXPANSION:,} operations",
        span,
        "name a repeated value once, or use a loop",
    )
