"""`estimate`, `describe` and `sensitivity`, with their options."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from ppl.compiler import laws
from ppl.compiler.expressions import Expressions, truth
from ppl.compiler.scope import Scope
from ppl.compiler.tracer import show
from ppl.compiler.variables import Variables, proposal_names
from ppl.distributions import Law
from ppl.errors import ModelError
from ppl.graph.model import Options, Query, Statistic, Variable, statistic
from ppl.graph.node import Node
from ppl.graph.walk import order
from ppl.syntax import tree
from ppl.syntax.tokens import normal_name, one_line

MAX_SAMPLES = 2**40
_PARAMETERS = {"P": ("event",), "Cov": ("x", "y"), "Corr": ("x", "y")}
_PARAMETERS |= dict.fromkeys(("Quantile", "CVaR"), ("y", "p"))


def query(
    expressions: Expressions, variables: Variables, report: tree.Report, label: str, scope: Scope
) -> Query:
    statistics = _Statistics(expressions)
    if report.kind == "estimate":
        formula = statistics.formula(report, scope)
    else:
        formula = statistics.outcome(report, scope)
    return Query(
        report.kind,  # type: ignore[arg-type]
        label,
        report.span,
        tuple(statistics.found),
        formula,
        tuple(options(expressions, variables, method, scope) for method in report.methods),
        notes=tuple(statistics.notes),
        **_settings(expressions, report.settings, scope),
    )


class _Statistics:
    """Collects the `E[...]`, `Var[...]` and so on of one statement."""

    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions
        self.loops = expressions.tracer.open
        self.found: list[Statistic] = []
        self.notes: list[str] = []
        self._positions: dict[Any, int] = {}

    def formula(self, report: tree.Report, scope: Scope) -> Node:
        if report.condition:
            hint = "write `E[y | x > 2]`"
            raise ModelError("a condition goes inside the brackets", report.condition.span, hint)
        self.expressions.statistic = self._statistic
        try:
            formula = self._needed(report.value, scope)
        finally:
            self.expressions.statistic = None
        if draws := [node for node in order([formula]) if node.op == "draw"]:
            name = draws[0].attr[0].name
            hint = "ask for `E[...]` of a value or `P[...]` of an event, or use `describe`"
            raise ModelError(f"`{name}` is random, but outside any query", report.value.span, hint)
        return formula if self.found else self._add(Statistic("E", (formula,)))

    def outcome(self, report: tree.Report, scope: Scope) -> Node:
        if report.condition and report.kind == "sensitivity":
            hint = "a condition makes the inputs dependent; truncate them instead"
            raise ModelError("`sensitivity` takes no condition", report.condition.span, hint)
        value = self._needed(report.value, scope)
        return self._add(Statistic("E", (value,), self._condition(report.condition, scope)))

    def _needed(self, node: tree.Expression, scope: Scope) -> Node:
        return self.expressions.needed(self.expressions.scalar(node, scope), node.span)

    def _condition(self, node: tree.Expression | None, scope: Scope) -> Node | None:
        return None if node is None else self._event(node, scope)

    def _event(self, node: tree.Expression, scope: Scope) -> Node:
        value = self._needed(node, scope)
        if value.op == "draw" and value.attr[0].law.continuous:
            hint = f"compare it with something: `{one_line(node.span)} > 0`"
            raise ModelError(
                "expected an event, but this is a continuous variable", node.span, hint
            )
        return self.expressions.tracer.mark(truth(value))

    def _add(self, new: Statistic) -> Node:
        key = (new.kind, new.values, new.condition, new.level, new.lower_tail)
        if self._positions.setdefault(key, len(self.found)) == len(self.found):
            self.found.append(new)
        return statistic(self._positions[key])

    def _statistic(self, kind: str, node: tree.Call | tree.Index, scope: Scope) -> Node:
        expressions = self.expressions
        if expressions.tracer.open != self.loops:
            hint = "move the sum inside the query: `E[sum(...)]`"
            raise ModelError("a generator of queries needs a short, constant range", hint=hint)
        expressions.statistic, expressions.in_query = None, True
        try:
            return self._add(self._parse(kind, node, scope))
        finally:
            expressions.statistic, expressions.in_query = self._statistic, False

    def _parse(self, kind: Any, node: tree.Call | tree.Index, scope: Scope) -> Statistic:
        items, tail = _query_arguments(kind, node)
        condition = self._condition(node.condition, scope)
        if kind == "P":
            if node.condition:  # elsewhere `|` means "or", which would be just as valid here
                event, given = one_line(items[0].span), one_line(node.condition.span)
                self.notes.append(f"`|` is a condition, not `or`: `{event}` given `{given}`.")
            return Statistic(kind, (self._event(items[0], scope),), condition)
        if kind not in ("Quantile", "CVaR"):
            values = tuple(self._needed(item, scope) for item in items)
            return Statistic("Quantile" if kind == "Median" else kind, values, condition)
        value = self._needed(items[0], scope)
        level = _probability(self.expressions, items[1], scope, "the level")
        side = None if tail is None else self.expressions.value(tail, scope)
        if tail and not (isinstance(side, str) and side.lower() in ("lower", "upper")):
            raise ModelError(
                "there are two tails", tail.span, 'write "lower" or "upper", in quotes'
            )
        if kind == "CVaR" and level < 0.5 and side is None:
            raise ModelError(
                f"`CVaR` at level {show(level)} could mean either tail",
                items[1].span,
                'add `tail="lower"` for the mean below that quantile, or `tail="upper"`',
            )
        return Statistic(kind, (value,), condition, level, str(side).lower() == "lower")


def _query_arguments(
    kind: str, node: tree.Call | tree.Index
) -> tuple[list[tree.Expression], tree.Expression | None]:
    parameters = _PARAMETERS.get(kind, ("y",))
    items: list[tree.Expression] = []
    tail = None
    for item in node.items:
        name = item.name.text if isinstance(item, tree.Keyword) else None
        if isinstance(item, tree.Keyword) and kind == "CVaR" and name == "tail":
            tail = item.value
        elif isinstance(item, tree.Keyword) and items and name == parameters[-1] == "p":
            items.append(item.value)
        else:
            items.append(item)
    if len(items) != len(parameters):
        hint = f"write `{kind}[{', '.join(parameters)}]`"
        if kind == "P":
            hint = "join events with `and` or `or`; a decimal is written `1.5`"
        elif kind == "Var":
            hint += "; a value at risk is `Quantile[y, p]`"
        count = f"{len(parameters)} argument{'s' * (len(parameters) != 1)}"
        raise ModelError(f"`{kind}` takes {count}, not {len(items)}", hint=hint)
    return items, tail


def _probability(expressions: Expressions, node: tree.Expression, scope: Scope, what: str) -> float:
    value = expressions.constant(node, scope, what)
    if not 0 < value < 1:
        hint = f"write `{show(value)}%`" if 1 < value < 100 else "write `0.95` or `95%`"
        raise ModelError(f"{what} must lie between 0 and 1, but is {show(value)}", node.span, hint)
    return value


def _settings(
    expressions: Expressions, settings: list[tree.Setting], scope: Scope
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for span, word, node in settings:
        if word in found:
            raise ModelError(f"`{word}` is given twice", span, "remove one")
        if word == "confidence":
            found[word] = _probability(expressions, node, scope, "`confidence`")
            continue
        value = expressions.constant(node, scope, f"`{word}`")
        if word == "samples":
            if not (2 <= value <= MAX_SAMPLES and math.isclose(value, round(value), rel_tol=1e-14)):
                message = f"`samples` must be a whole number from 2 to 2^40, but is {show(value)}"
                raise ModelError(message, node.span, "write `samples 1e6`")
            found[word] = round(value)
        elif 0 < value < math.inf:
            found |= {word: value, "relative": "%" in normal_name(one_line(node.span))}
        else:
            hint = "write `within 0.01`, or `within 1%` of the value"
            raise ModelError(f"`within` must be positive, but is {show(value)}", node.span, hint)
    return found


def options(
    expressions: Expressions, variables: Variables, node: tree.Call, scope: Scope
) -> Options:
    """A method, or the sampler after `via`."""
    if node.condition:
        hint = "a condition goes inside the query: `E[y | x > 2]`"
        raise ModelError(f"`{node.head.text}` takes no condition", node.condition.span, hint)
    proposals: dict[Any, Law] = {}
    for item in node.items:
        if isinstance(item, tree.Proposal):
            name, chosen = variables.written(expressions, item.target, scope)
            for variable in chosen:
                if variable in proposals:
                    raise ModelError(f"`{name}` has two proposals", item.span, "remove one")
                inner = Scope(scope, {laws.DRAWN: [name]})
                proposals[variable] = _proposal(expressions, item, variable, inner)
    plain = [item for item in node.items if not isinstance(item, tree.Proposal)]
    args, kwargs = laws.arguments(expressions, plain, scope)
    return Options(node.head.text.lower(), node.span, tuple(args), kwargs, tuple(proposals.items()))


def _proposal(
    expressions: Expressions, node: tree.Proposal, variable: Variable, scope: Scope
) -> Law:
    if not (index := proposal_names(node.target, variable, scope)):
        return laws.law(expressions, node.law, scope)
    with expressions.tracer.inside(*variable.loops):
        law = laws.law(expressions, node.law, Scope(scope, index))
    varying = order(law.operands, lambda part: bool(part.loops))
    if any(part.op in ("draw", "state", "fold") for part in varying):
        hint = "use a list, data, or a formula of the index"
        message = "a proposal cannot depend on what a loop draws or carries"
        raise ModelError(message, node.law.span, hint)
    return law


def mapped(value: Any, change: Callable[[Node], Node]) -> Any:
    """A query, or a part of one, with `change` applied to each of its formulas."""
    if isinstance(value, Node):
        return change(value)
    if isinstance(value, Law) and value.operands:
        return value.with_operands(mapped(value.operands, change))
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mapped(item, change) for item in value)
    if isinstance(value, Query | Statistic | Options):
        return dataclasses.replace(value, **mapped(vars(value), change))
    return value
