"""Calls: of the model's functions, Python's, and the built-in ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ppl.compiler import laws
from ppl.compiler.arrays import REDUCTIONS, Array, Filled, Numbers, Reduction, Run, Slice, sort
from ppl.compiler.builtins import (
    AGGREGATES,
    ARRAY_FUNCTIONS,
    FORMULAS,
    FUNCTIONS,
    LAW_FUNCTIONS,
    spelling,
)
from ppl.compiler.constants import settle
from ppl.compiler.external import PythonCall
from ppl.compiler.indices import all_of, shift
from ppl.compiler.limits import MAX_QUERIES
from ppl.compiler.scope import Function, Scope, kind_of
from ppl.errors import ModelError
from ppl.graph.node import Node, as_node, const, number, opaque
from ppl.syntax import tree, walk

if TYPE_CHECKING:
    from ppl.compiler.expressions import Expressions

_ARITY_HINTS = {
    "log": "for another base, write `log(x) / log(base)`",
    "round": "for two decimals, write `round(x * 100) / 100`",
}


def function(expressions: Expressions, definition: tree.Function, scope: Scope) -> Function:
    """A function, holding the earlier names that it reads."""
    names = expressions.names
    parameters: set[str] = set()
    for parameter in definition.parameters:
        if parameter.text in parameters:
            raise ModelError(f"`{parameter.text}` is given twice", parameter.span, "rename one")
        parameters.add(parameter.text)
    captured = Scope()
    for name, applied in walk.uses(definition.body):
        if name.text in parameters:
            continue
        if (own := names.own(name, scope)) is not None:
            captured.names[name.text] = own
        elif not applied:
            names.value(name, scope)
        elif name.text == definition.name.text and name.text not in FUNCTIONS:
            hint = "a recurrence is an array: `for t in 1..n { s[t] = s[t-1] + ... }`"
            raise ModelError(f"`{name.text}` cannot call itself", name.span, hint)
        elif not names.is_built_in(name.text):
            raise names.unknown_call(name, scope, law=False)
    return Function(definition, captured)


def call(expressions: Expressions, node: tree.Call, scope: Scope, law: bool) -> Any:
    names, word = expressions.names, node.head.text
    if kind := expressions.query_named(node.head, scope, square=False):
        return expressions.query(kind, node, scope)
    if node.condition:
        hint = "write `abs(x)` or `a or b`; a condition belongs to a query: `E[y | x > 2]`"
        raise ModelError(f"`{word}` takes no condition", node.condition.span, hint)
    own = names.own(node.head, scope)
    if isinstance(own, Function):
        return _expand(expressions, own, node, scope, law)
    if callable(own):
        return _python(expressions, own, node, scope)
    name, family = spelling(word, FUNCTIONS), names.family(word)
    # Away from `~`, `gamma(x)` is the function, and `f(x)` is a slip rather than the family F.
    if family and (
        law or word in names.families or (len(word) > 1 and not (name and len(node.items) == 1))
    ):
        return laws.bind(expressions, family, node, scope)
    if name:
        return _built_in(expressions, name, node, scope)
    if own is None:
        raise names.unknown_call(node.head, scope, law)
    hint = (
        f"write `{word}[i]`" if isinstance(own, Array) else f"to multiply, write `{word} * (...)`"
    )
    raise ModelError(f"`{word}` is {kind_of(own)}, not a function", node.head.span, hint)


def _matched(node: tree.Call, parameters: Sequence[str]) -> list[tree.Expression]:
    """The arguments of a call, in the order of its parameters."""
    word = node.head.text
    hint = _ARITY_HINTS.get(word, f"write `{word}({', '.join(parameters)})`")
    if len(node.items) != len(parameters):
        count = f"{len(parameters)} argument{'s' * (len(parameters) != 1)}"
        raise ModelError(f"`{word}` takes {count}, not {len(node.items)}", hint=hint)
    positional, named = laws.split(node.items)
    rest = parameters[len(positional) :]
    for name, value in named.items():
        if name not in rest:
            raise ModelError(f"`{word}` has no other parameter `{name}`", value.span, hint)
    return positional + [named[name] for name in rest]


def _expand(
    expressions: Expressions, callee: Function, node: tree.Call, scope: Scope, law: bool
) -> Any:
    parameters = [parameter.text for parameter in callee.definition.parameters]
    items = _matched(node, parameters)
    values = {name: expressions.value(x, scope) for name, x in zip(parameters, items, strict=True)}
    for item, value in zip(items, values.values(), strict=True):
        if isinstance(value, Function):
            raise ModelError("a function cannot be an argument", item.span, "call it: `f(x)`")
    expressions.expanding += 1
    try:
        return expressions.value(callee.definition.body, Scope(callee.scope, values), law)
    finally:
        expressions.expanding -= 1


def _python(
    expressions: Expressions, callee: Callable[..., Any], node: tree.Call, scope: Scope
) -> Node:
    positional, named = laws.split(node.items)
    columns: list[Node] = []
    shapes = []
    for item in (*positional, *named.values()):
        cells, shape = _cells(expressions.value(item, scope))
        if not all(isinstance(cell, Node) for cell in cells) or np.prod(shape) != len(cells):
            hint = "pass numbers, arrays of numbers, or matrices"
            raise ModelError(f"`{node.head.text}` cannot take this argument", item.span, hint)
        columns += cells
        shapes.append(shape)
    wrapped = PythonCall(node.head.text, callee, node.span, shapes, list(named))
    return settle([as_node(opaque(wrapped, *columns))])[0]


def _cells(value: Any) -> tuple[list[Any], tuple[int, ...]]:
    if not isinstance(value, Array):
        return [value], ()
    parts = [_cells(item) for item in value.items()]
    inner = max((shape for _, shape in parts), default=())
    return [cell for cells, _ in parts for cell in cells], (len(parts), *inner)


def _built_in(expressions: Expressions, name: str, node: tree.Call, scope: Scope) -> Any:
    if name in AGGREGATES:
        return _aggregate(expressions, name, node, scope)
    if name in LAW_FUNCTIONS:
        items = _matched(node, ("distribution", "p" if name == "quantile" else "x"))
        return laws.law_function(expressions, name, node._replace(items=items), scope)
    if name in ARRAY_FUNCTIONS:
        array = expressions.array(_matched(node, ("array",))[0], scope)
        if name == "len":
            return array.valid(array.length) if isinstance(array, Slice) else array.length
        if name == "sort":
            return sort(array)
        element = array.at(array.last)
        return settle([element])[0] if isinstance(element, Node) else element
    if name == "data":
        return _data(expressions, node, scope)
    formula = FORMULAS[name]
    args = [expressions.scalar(item, scope) for item in _matched(node, formula.parameters)]
    return expressions.tracer.compute(name, formula.function, *args)


def _data(expressions: Expressions, node: tree.Call, scope: Scope) -> Node | Numbers:
    items = _matched(node, ("file", "column") if len(node.items) != 1 else ("file",))
    texts = []
    for item in items:
        unquoted = isinstance(item, tree.Name) and expressions.names.own(item, scope) is None
        texts.append(None if unquoted else expressions.value(item, scope))
        if not isinstance(texts[-1], str):
            hint = 'write `data("claims.csv", "amount")`'
            raise ModelError("`data` takes names in quotes", item.span, hint)
    values = expressions.outside.data(*texts)  # type: ignore[arg-type]
    return Numbers(expressions.tracer, values, "the data") if values.ndim else const(values)


def _aggregate(expressions: Expressions, name: str, node: tree.Call, scope: Scope) -> Node:
    tracer = expressions.tracer
    reduction = REDUCTIONS["sum" if name == "mean" else name]
    only = node.items[0] if len(node.items) == 1 else None
    if isinstance(only, tree.List) and [type(item) for item in only.items] == [tree.Generator]:
        only = only.items[0]
    if isinstance(only, tree.Generator):
        total, count = _generated(expressions, reduction, only, scope)
    elif len(node.items) > 1:
        total = reduction.of(tracer, [expressions.scalar(item, scope) for item in node.items])
        count = const(len(node.items))
    elif only and isinstance(array := expressions.value(only, scope), Array):
        total, count = array.reduce(reduction, array.first, array.last), array.length
    else:
        hint = "an expectation is `E[x]`" if name == "mean" else f"write `{name}(a, b)`"
        raise ModelError(f"`{name}` takes several numbers, an array or a generator", hint=hint)
    if name in ("sum", "prod") or tracer.fault(total):
        return total
    message, hint = (
        f"`{name}` of an empty array or range is undefined",
        "guard it: `if n > 0 then ... else 0`",
    )
    total = tracer.require(total, tracer.indices.at_most(1, count), message, count, hint)
    return tracer.compute("/", np.divide, total, count) if name == "mean" else total


def _generated(
    expressions: Expressions, reduction: Reduction, node: tree.Generator, scope: Scope
) -> tuple[Node, Node]:
    """A generator's total, and its number of terms."""
    tracer = expressions.tracer
    first, last = expressions.range(node.range, scope)
    count = tracer.count(first, last)

    def term(position: Node, start: Node = first) -> Node:
        index = tracer.indices.simplified(position + start)
        return expressions.scalar(node.element, Scope(scope, {node.variable.text: index}))

    size = number(count)
    if not expressions.statistic and (run := _recurrence_read(node, first, last, scope)):
        counter, at_most = run.loop.counter, tracer.indices.at_most
        counted = at_most(run.position(first), counter)
        if run.distance_past(last):
            counted = all_of(counted, at_most(counter, run.position(last)))
        with tracer.inside(*tracer.open, run.loop):
            element = term(counter, run.first)
        return reduction.over(run.loop, element, counted), count
    if not expressions.statistic or size is None or size > MAX_QUERIES:
        return reduction.generated(tracer, count, term), count
    # Outside a query's brackets the terms may be queries, and each is a statistic of its own.
    expressions.expanding += 1
    try:
        return reduction.of(tracer, [term(shift(0, k)) for k in range(int(size))]), count
    finally:
        expressions.expanding -= 1


def _recurrence_read(node: tree.Generator, first: Node, last: Node, scope: Scope) -> Run | None:
    """A long recurrence that a generator reads over part of its range, if there is one."""
    for part, _ in walk.parts(node.element):
        match part:
            case tree.Index(_, tree.Name(_, word), [tree.Name(_, node.variable.text)]):
                array = scope.find(word)
                if isinstance(array, Filled) and (run := array.run_along(first, last)):
                    return run
    return None
