"""Distributions in expressions, and values as the arguments of families and methods."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ppl.compiler.arrays import Array
from ppl.compiler.constants import value_at
from ppl.compiler.indices import select
from ppl.compiler.scope import Scope, kind_of
from ppl.distributions import Family, Law, density_law
from ppl.distributions.law import show
from ppl.errors import ModelError, Span
from ppl.graph.lanes import parameter
from ppl.graph.node import Node, Value, number
from ppl.graph.point import Point
from ppl.syntax import tree
from ppl.syntax.tokens import one_line

if TYPE_CHECKING:
    from ppl.compiler.expressions import Expressions

UNKNOWN = parameter("the density's variable")
DRAWN = "[drawn]"
"""The scope entry with the ways to spell the variable that a `~` is defining."""


def law(expressions: Expressions, node: tree.Expression, scope: Scope) -> Law:
    value = expressions.value(node, scope, law=True)
    if not isinstance(value, Law):
        hint = "write a family such as `Normal(0, 1)`; a formula is defined with `=`, not `~`"
        raise ModelError(f"expected a distribution, but this is {kind_of(value)}", node.span, hint)
    return value


def univariate(expressions: Expressions, node: tree.Expression, scope: Scope) -> Law:
    found = law(expressions, node, scope)
    if found.size is not None:
        hint = "draw it with `~`, and work with its components"
        raise ModelError("expected a distribution of one number", node.span, hint)
    return found


def argument(expressions: Expressions, value: Any, span: Span) -> Any:
    """A value as plugins take it: a float or an ndarray wherever it is constant."""
    if isinstance(value, Node):
        value = expressions.needed(value, span)
        return value if number(value) is None else number(value)
    if isinstance(value, Array):
        with expressions.tracer.at(span):
            if (numbers := value.numbers()) is not None:
                return numbers
            items = [argument(expressions, item, span) for item in value.items()]
        constant = all(isinstance(item, float | np.ndarray) for item in items)
        return np.array(items) if constant and len(set(map(np.shape, items))) < 2 else items
    if not isinstance(value, Law | str):
        raise ModelError("a function cannot be an argument", span, "call it: `f(x)`")
    return value


def split(
    items: Sequence[tree.Expression],
) -> tuple[list[tree.Expression], dict[str, tree.Expression]]:
    """Positional and named arguments."""
    positional: list[tree.Expression] = []
    named: dict[str, tree.Expression] = {}
    for item in items:
        if isinstance(item, tree.Keyword):
            if item.name.text in named:
                raise ModelError(f"`{item.name.text}` is given twice", item.span, "remove one")
            named[item.name.text] = item.value
        elif named:
            hint = "name this one too, or move it forward; a decimal is written `1.5`"
            raise ModelError("an unnamed argument follows a named one", item.span, hint)
        else:
            positional.append(item)
    return positional, named


def arguments(
    expressions: Expressions, items: Sequence[tree.Expression], scope: Scope
) -> tuple[list[Any], dict[str, Any]]:
    def one(node: tree.Expression) -> Any:
        return argument(expressions, expressions.value(node, scope), node.span)

    positional, named = split(items)
    return [one(item) for item in positional], {name: one(item) for name, item in named.items()}


def bind(expressions: Expressions, family: Family, node: tree.Call, scope: Scope) -> Law:
    if family.kind == "copula":
        hint = f"write `couple x, y with {family.name}(...)` after drawing `x` and `y`"
        raise ModelError("a copula joins variables that have their own distributions", hint=hint)
    return family.bind(*arguments(expressions, node.items, scope))


def written(expressions: Expressions, node: tree.Expression, law: Law) -> str:
    """A law with its parameters named, and those that vary as the model writes them."""

    def text(value: Any, item: tree.Expression) -> str:
        if value is not None and "…" not in (shown := show(value)):
            return shown
        return textwrap.shorten(one_line(item.span), 60, placeholder=" …")

    if isinstance(node, tree.Truncated) and law.bounds:
        ends = ", ".join(map(text, law.bounds, (node.low, node.high)))
        return f"{written(expressions, node.law, law)} truncated [{ends}]"
    if not (isinstance(node, tree.Call) and expressions.names.family(node.head.text) is law.family):
        return text(None, node)
    positional, named = split(node.items)
    items = dict(zip(law.parameters, positional, strict=False)) | named
    parts = (f"{name}={text(law.parameters.get(name), item)}" for name, item in items.items())
    return f"{law.family.name}({', '.join(parts)})"


def _bounds(
    expressions: Expressions, node: tree.Truncated | tree.Density, scope: Scope
) -> list[Value]:
    return [
        argument(expressions, expressions.scalar(end, scope), end.span)
        for end in (node.low, node.high)
    ]


def truncated(expressions: Expressions, node: tree.Truncated, scope: Scope) -> Law:
    return univariate(expressions, node.law, scope).truncated(*_bounds(expressions, node, scope))


def density(expressions: Expressions, node: tree.Density, scope: Scope) -> Law:
    inner = Scope(scope, dict.fromkeys(scope.find(DRAWN) or (), UNKNOWN))
    formula = expressions.needed(expressions.scalar(node.formula, inner), node.formula.span)
    return density_law(
        functools.partial(value_at, formula, UNKNOWN),
        *_bounds(expressions, node, scope),
        logarithm=node.logarithmic,
        text=one_line(node.formula.span),
    )


def law_function(expressions: Expressions, name: str, node: tree.Call, scope: Scope) -> Node:
    """`pdf`, `cdf` or `quantile` of a distribution."""
    subject = expressions.value(node.items[0], scope, law=True)
    if not isinstance(subject, Law) or subject.size is not None:
        query = {"quantile": "Quantile[x, p]", "cdf": "P[x <= a]"}.get(name)
        hint = f"write `{name}(Normal(0, 1), ...)`" + (f", or the query `{query}`" if query else "")
        raise ModelError(f"`{name}` takes a distribution first", node.items[0].span, hint)
    tracer = expressions.tracer
    x = expressions.scalar(node.items[1], scope)
    if name == "quantile":
        message = "a quantile's level must lie from 0 to 1, but is {}"
        x = tracer.require(x, (x >= 0) & (x <= 1), message, x, "write 95% as `0.95` or `95%`")

    def formula(x: Value) -> Value:
        x = x if number(x) is None else np.float64(x.attr)
        with np.errstate(all="ignore"):
            if name == "quantile":
                inside = np.where((x > 0) & (x < 1), x, 0.5)
                low, high = subject.support
                middle = subject.quantile(Point(inside, 1 - inside))
                result = np.where(x == 0, low, np.where(x == 1, high, middle))
            else:
                result = subject.cdf(x) if name == "cdf" else np.exp(subject.logpdf(x))
        return select(np.isnan(x), x, result)

    return tracer.compute(name, formula, x)
