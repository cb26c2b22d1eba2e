"""Expressions to values: a node, an array, a law, text or a function."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ppl.compiler import calls, laws
from ppl.compiler.arrays import Array, Numbers, Slice, listed
from ppl.compiler.builtins import OPERATORS, QUERIES, spelling
from ppl.compiler.constants import settle
from ppl.compiler.external import Outside
from ppl.compiler.limits import MAX_DEPTH, MAX_EXPANSION
from ppl.compiler.names import Names
from ppl.compiler.scope import Scope, element_key, kind_of
from ppl.compiler.size import too_large
from ppl.compiler.tracer import Tracer
from ppl.distributions import Law
from ppl.errors import ModelError, Span
from ppl.graph import logic
from ppl.graph.node import Node, const, number
from ppl.syntax import tree

_MISPLACED: dict[type, tuple[str, str]] = {
    tree.Tuple: ("values in `( )` do not make a list", "write `[1, 2]`; a decimal is `1.5`"),
    tree.Numbers: ("numbers cannot stand here", "name variables that are drawn with `~`"),
    tree.Range: ("a range is not a value", "use it in a loop, a slice `a[1..3]` or a generator"),
    tree.Generator: (
        "a generator is not a value",
        "put it in `sum`, `prod`, `min`, `max` or `mean`",
    ),
    tree.Keyword: ("`=` does not compare", "write `==`"),
    tree.Proposal: ("`~` cannot stand here", "draw the variable in a statement of its own"),
}


class Expressions:
    """`statistic` compiles `E[...]` and its like; it is set only outside an estimate's brackets."""

    def __init__(self, tracer: Tracer, names: Names, outside: Outside) -> None:
        self.tracer, self.names, self.outside = tracer, names, outside
        self.statistic: Callable[[str, Any, Scope], Node] | None = None
        self.in_query = False
        self.expanding = 0
        self.expanded = 0
        self._depth = 0

    def value(self, node: tree.Expression, scope: Scope, law: bool = False) -> Any:
        """`law` says that a distribution is expected, so that `gamma(2, 1)` is the family."""
        self._depth += 1
        try:
            with self.tracer.at(node.span):
                self._spend()
                result = self._value(node, scope, law)
                return self.tracer.mark(result) if isinstance(result, Node) else result
        finally:
            self._depth -= 1

    def _spend(self) -> None:
        if self._depth > MAX_DEPTH:
            hint = "give some of its parts names of their own"
            raise ModelError(f"this formula nests more than {MAX_DEPTH} levels deep", hint=hint)
        self.expanded += bool(self.expanding)
        if self.expanding and self.expanded > MAX_EXPANSION:
            raise too_large()

    def scalar(self, node: tree.Expression, scope: Scope) -> Node:
        return as_scalar(self.value(node, scope), node.span)

    def array(self, node: tree.Expression, scope: Scope) -> Array:
        value = self.value(node, scope)
        if not isinstance(value, Array):
            hint = "an array is a list, a data column, or what a loop fills as `a[i] = ...`"
            raise ModelError(f"expected an array, but this is {kind_of(value)}", node.span, hint)
        return value

    def needed(self, value: Node, span: Span) -> Node:
        with self.tracer.at(span):
            return self.tracer.needed(value)

    def constant(self, node: tree.Expression, scope: Scope, what: str) -> float:
        value = self.needed(self.scalar(node, scope), node.span)
        if value.random or value.loops:
            hint = "it cannot depend on a random variable, a query or the pass of a loop"
            raise ModelError(f"{what} must be a constant", node.span, hint)
        return float(value.attr) if value.op == "const" else np.nan

    def whole(self, node: tree.Expression, scope: Scope, what: str) -> Node:
        value = self.scalar(node, scope)
        with self.tracer.at(node.span):
            return self.tracer.whole(settle([value])[0], what)

    def range(self, node: tree.Range, scope: Scope, endless: bool = False) -> tuple[Node, Node]:
        """The first and last of a range."""
        first, last = (
            self.needed(self.whole(end, scope, "the end of a range"), end.span)
            for end in (node.first, node.last)
        )
        if number(first) in (np.inf, -np.inf) or (number(last) == np.inf and not endless):
            hint = "only a loop with `until` may run to `inf`: `for k in 1..inf { ... } until ...`"
            raise ModelError("this range never ends", node.span, hint)
        return first, last

    def _value(self, node: tree.Expression, scope: Scope, law: bool) -> Any:
        match node:
            case tree.Number():
                return const(node.value)
            case tree.Name():
                return self.names.value(node, scope)
            case tree.Arithmetic():
                return self._arithmetic(node, scope)
            case tree.Call():
                return calls.call(self, node, scope, law)
            case tree.Index():
                return self._index(node, scope)
            case tree.Unary():
                formula = {"-": operator.neg, "+": lambda x: x, "not": logic.negation}
                operand = self.scalar(node.operand, scope)
                return self.tracer.compute(node.operator, formula[node.operator], operand)
            case tree.Comparison():
                operands = [self.scalar(operand, scope) for operand in node.operands]
                pairs = zip(node.operators, operands, operands[1:], strict=False)
                links = [self.tracer.compute(sign, OPERATORS[sign], a, b) for sign, a, b in pairs]
                return self._join("and", links)
            case tree.Logic():
                return self._join(node.operator, [self.scalar(x, scope) for x in node.operands])
            case tree.Conditional():
                return self._conditional(node, scope, law)
            case tree.List():
                return self._list(node, scope, law)
            case tree.String():
                return node.text
            case tree.Truncated():
                return laws.truncated(self, node, scope)
            case tree.Density():
                return laws.density(self, node, scope)
        message, hint = _MISPLACED[type(node)]
        raise ModelError(message, node.span, hint)

    def _arithmetic(self, node: tree.Arithmetic, scope: Scope) -> Node:
        result = self.scalar(node.operands[0], scope)
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            result = self.tracer.compute(sign, OPERATORS[sign], result, self.scalar(operand, scope))
        return result

    def _join(self, word: str, operands: list[Node]) -> Node:
        """`and` or `or`: an operand counts only if those before it have not decided."""
        formula, deciding = (logic.both, False) if word == "and" else (logic.either, True)
        result = operands[0]
        for operand in operands[1:]:
            known = number(result)
            if known is not None and bool(known) == deciding:
                return const(deciding)
            if known is not None:
                result = self.tracer.compute(word, truth, operand)
            elif not self.tracer.fault(result):
                result = formula(result, operand)
        return result

    def _conditional(self, node: tree.Conditional, scope: Scope, law: bool) -> Any:
        arms = [
            (self.scalar(condition, scope), self.value(value, scope, law), value.span)
            for condition, value in reversed(node.branches)
        ]
        result, span = self.value(node.otherwise, scope, law), node.otherwise.span
        for condition, value, place in reversed(arms):
            if self.tracer.fault(condition):
                result = condition
            elif (known := number(condition)) is None:
                result = logic.branch(condition, as_scalar(value, place), as_scalar(result, span))
            elif known:
                result, span = value, place
        return result

    def _list(self, node: tree.List, scope: Scope, law: bool) -> Array:
        # A table may be long, and it is quicker to make no node of each plain number.
        first, items = next(iter(node.items), None), node.items
        run, items = (first.values, items[1:]) if isinstance(first, tree.Numbers) else ((), items)
        others = {
            k: self.value(item, scope, law)
            for k, item in enumerate(items, len(run))
            if not isinstance(item, tree.Number)
        }
        numbers = np.append(run, [x.value if isinstance(x, tree.Number) else 0.0 for x in items])
        self.expanded += bool(self.expanding) * (len(numbers) - len(others))
        if all(isinstance(value, Node) and value.op == "const" for value in others.values()):
            numbers[list(others)] = [value.attr for value in others.values()]
            return Numbers(self.tracer, numbers)
        values = [others[k] if k in others else const(x) for k, x in enumerate(numbers)]
        for item, value in zip(items, values[len(run) :], strict=True):
            if isinstance(value, Array) and value.has_rows:
                hint = "an array has one index, or two if it is a matrix"
                raise ModelError("lists nest at most two deep", item.span, hint)
            if not isinstance(value, Node | Array | Law):
                as_scalar(value, item.span)
        return listed(self.tracer, values)

    def query_named(self, head: tree.Name, scope: Scope, square: bool) -> str | None:
        """The query that a name before a bracket means, if it means one."""
        query = spelling(head.text, QUERIES)
        if query is None:
            return None
        if self.statistic and head.text == query:
            return query
        own = self.names.own(head, scope)
        usable = isinstance(own, Array) if square else not isinstance(own, Node | Array | None)
        return None if usable or (head.text == "quantile" and not square) else query

    def query(self, kind: str, node: tree.Call | tree.Index, scope: Scope) -> Node:
        if node.head.span.text == "VaR":
            hint = "write `Quantile[x, 0.99]` for value at risk, or `Var[x]` for the variance"
            raise ModelError("`VaR` would be read as `Var`, the variance", node.head.span, hint)
        if self.statistic:
            return self.statistic(kind, node, scope)
        if self.in_query:
            hint = "combine them outside the brackets, as in `E[x^2] - E[x]^2`"
            raise ModelError("queries do not nest", node.span, hint)
        hint = f"write `estimate {kind}[...]`; a query's result cannot feed back into the model"
        raise ModelError(f"`{kind}` can stand only in an `estimate`", node.span, hint)

    def _index(self, node: tree.Index, scope: Scope) -> Any:
        item = node.items[0]
        if isinstance(node.head, tree.Name):
            if kind := self.query_named(node.head, scope, square=True):
                return self.query(kind, node, scope)
            if (itself := scope.find(element_key(node.head.text, item))) is not None:
                return itself
            if self.names.own(node.head, scope) is None:
                self._refuse_square_call(node.head, scope)
        array = self.array(node.head, scope)
        if node.condition or len(node.items) > 1:
            raise ModelError("an array takes one index", node.span, "read a matrix as `m[i][j]`")
        if isinstance(item, tree.Range):
            return Slice(array, *self.range(item, scope))
        element = array.at(self.whole(item, scope, "an index"))
        return settle([element])[0] if isinstance(element, Node) else element

    def _refuse_square_call(self, head: tree.Name, scope: Scope) -> None:
        if len(head.text) > 1 and self.names.is_built_in(head.text):
            hint = f"write `{head.text}(...)`" + (
                ", or `E[...]`" if head.text.lower() == "mean" else ""
            )
            raise ModelError(f"`{head.text}` takes round brackets", head.span, hint)
        if self.statistic:
            raise self.names.unknown_call(head, scope, law=False)


def truth(value: Node) -> Node:
    """1, 0 or undefined."""
    if value.op in ("lt", "le", "eq", "negation", "both", "either", "truth"):
        return value
    result: Node = logic.truth(value)
    return result


def as_scalar(value: Any, span: Span) -> Node:
    if isinstance(value, Node):
        return value
    if isinstance(value, Array):
        hint = "take an element `a[i]`, a total `sum(a)`, or `sum(a[i]^2 for i in 1..len(a))`"
    elif isinstance(value, Law):
        hint = "draw it first, with `x ~ ...`, and use `x`; `Mixture` chooses among distributions"
    elif isinstance(value, str):
        hint = "text only names files and columns; number the categories instead"
    else:
        hint = "call it with its arguments in `( )`"
    raise ModelError(f"expected a number, but this is {kind_of(value)}", span, hint)
