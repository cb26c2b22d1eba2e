"""A model's text to its graph: the base, then each scenario."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ppl.compiler import queries
from ppl.compiler.arrays import Array, Numbers
from ppl.compiler.expressions import Expressions
from ppl.compiler.external import Outside
from ppl.compiler.limits import MAX_DEPTH, MAX_LISTED, MAX_SCENARIOS
from ppl.compiler.names import Names
from ppl.compiler.overrides import Definition, Line
from ppl.compiler.scope import Scope, element_key
from ppl.compiler.size import refuse_oversize
from ppl.compiler.statements import Statements
from ppl.compiler.tracer import Sites, Tracer
from ppl.distributions import Family
from ppl.errors import ModelError, Source, Span
from ppl.graph.model import Graph, Named, Scenario
from ppl.graph.node import Node, const, number
from ppl.syntax import parse, tree, walk
from ppl.syntax.parser import MAX_ERRORS
from ppl.syntax.tokens import one_line


def compile_model(
    source: Source,
    families: Mapping[str, Family],
    *,
    folder: Path,
    settings: Mapping[str, str | float],
    data: Mapping[str, ArrayLike],
    functions: Mapping[str, Callable[..., Any]],
) -> Graph:
    """Raises one `ModelError`, which holds every independent error that was found."""
    statements, errors = parse(source)
    refuse_oversize(statements)
    replaced = [Line(_setting(name, value)) for name, value in settings.items()]
    seed = _seed(statements, errors)
    scenarios = _scenarios(statements, errors)
    outside = Outside(folder, data, functions)
    sites: Sites = {}
    compiled: list[Scenario] = []
    for name, definitions in [(None, []), *scenarios.items()]:
        tracer = Tracer(Span(source, 0, 0), sites)
        expressions = Expressions(tracer, Names(families, statements), outside)
        with _deep_stack():
            result = _scenario(name, expressions, [*replaced, *definitions], bool(errors))
        if isinstance(result, Scenario):
            compiled.append(result)
            if len(result.queries) != len(compiled[0].queries):
                message = f"the scenario `{name}` changes which results there are"
                hint = "the bounds of a loop that holds an `estimate` must stay as they are"
                errors.append(ModelError(message, definitions[0].definition.span, hint))
        else:
            errors += result
            if name is None:
                break
    if errors:
        raise _together(errors)
    return Graph(source, tuple(compiled), sites, seed, outside.files)


def _scenario(
    name: str | None, expressions: Expressions, overrides: Sequence[Line], doomed: bool
) -> Scenario | list[ModelError]:
    tracer, outside = expressions.tracer, expressions.outside
    given = {
        word: Numbers(tracer, values, f"`{word}`") if values.ndim else const(values)
        for word, values in outside.arrays.items()
    }
    # The model may name its data as Python does: `claims = data("claims")`.
    for statement in expressions.names.statements:
        for word in walk.defined_names(statement):
            if word in given and "data" in walk.names_in(statement):
                del given[word]
    model = Statements(expressions, overrides, Scope(None, given | outside.functions))
    if not doomed:
        model.errors += model.overrides.unknown()
    if not model.errors:
        model.run()
    if not (model.errors or doomed):
        model.errors += model.overrides.unused()
    if not model.errors:
        try:
            return _finished(name, model)
        except ModelError as error:
            model.errors.append(error)
    if name is None:
        return model.errors
    return [
        ModelError(f"{e.message}, in the scenario `{name}`", e.span, e.hint) for e in model.errors
    ]


def _finished(name: str | None, model: Statements) -> Scenario:
    coupled, variables = model.couples.applied, model.variables
    for loop in model.tracer.loops:
        loop.rewrite(coupled)
    return Scenario(
        name,
        tuple(sorted(variables.all, key=lambda variable: variable.span.start)),
        tuple(
            queries.mapped(query, coupled)
            for query in sorted(model.reports.queries, key=lambda query: query.span.start)
        ),
        _Names(model),
        variables.groups(),
        {variable: _own_draw(coupled(draw)) for variable, draw in variables.draws.items()},
    )


def _own_draw(node: Node) -> Node:
    """Of an array that is coupled only in part, the coupled form."""
    return node.args[1] if node.op == "where" else node


class _Names(Mapping[str, Named]):
    """The numbers and arrays visible at the end of the file; an array is taken apart on demand."""

    def __init__(self, model: Statements) -> None:
        self._model = model
        self._values = {name: v for name, v in model.top.names.items() if _has_columns(v)}

    def __getitem__(self, name: str) -> Named:
        value, model = self._values[name], self._model
        with model.tracer.at(model.top.places[name]):
            if isinstance(value, Node):
                return Named((model.couples.applied(value),))
            nodes = [model.couples.applied(model.tracer.mark(item)) for item in value.items()]
        return Named(tuple(nodes), int(value.first.attr))

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def _has_columns(value: Any) -> bool:
    if not isinstance(value, Array):
        return isinstance(value, Node)
    try:
        size = number(value.length)
    except ModelError:  # It has gaps.
        return False
    return (
        size is not None and size <= MAX_LISTED and value.first.op == "const" and not value.has_rows
    )


def _setting(name: str, value: Any) -> Definition:
    if not isinstance(value, str):
        try:
            value = str(np.asarray(value, dtype=float).tolist())
        except (TypeError, ValueError) as error:
            hint = "pass a number, a list of numbers, or a formula as text"
            raise ModelError(f"`{name}` cannot be set to that value", hint=hint) from error
    source = Source("--set", f"{name} {value}" if value.startswith("~") else f"{name} = {value}")
    statements, errors = parse(source)
    if errors:
        raise errors[0]
    if len(statements) != 1 or not isinstance(statements[0], Definition):
        span = Span(source, 0, len(source.text))
        raise ModelError("a setting is one definition", span, "write `--set name=VALUE`")
    return statements[0]


def _seed(statements: list[tree.Statement], errors: list[ModelError]) -> int | None:
    seeds = [statement for statement in statements if isinstance(statement, tree.Seed)]
    for extra in seeds[1:]:
        message = f"the seed is already set on line {seeds[0].span.line}"
        errors.append(ModelError(message, extra.span, "remove one"))
    return seeds[0].value if seeds else None


def _scenarios(statements: list[tree.Statement], errors: list[ModelError]) -> dict[str, list[Line]]:
    found: dict[str, list[Line]] = {}
    for scenario in (statement for statement in statements if isinstance(statement, tree.Scenario)):
        name = scenario.name
        if name.text in found:
            message = f"there is already a scenario `{name.text}`"
            errors.append(ModelError(message, name.span, "choose another name"))
        elif len(found) == MAX_SCENARIOS:
            message = f"a model may have at most {MAX_SCENARIOS} scenarios"
            raise ModelError(message, name.span, "for a sweep, put `estimate` in a loop")
        else:
            found[name.text] = _definitions(scenario, errors)
    return found


def _definitions(scenario: tree.Scenario, errors: list[ModelError]) -> list[Line]:
    lines, replaced = [], set()
    for line, loop in _lines(scenario.body, None):
        if isinstance(line, Definition):
            lines.append(Line(line, loop))
        elif not isinstance(line, tree.Broken):
            hint = "every result is given for it already, and the rest of the model stays as it is"
            if isinstance(line, tree.For):
                hint = "write only the innermost loop, with no `until`: the model's own still hold"
            message = "a scenario holds only `=` and `~` lines, and loops of them"
            errors.append(ModelError(message, line.span, hint))
        for _, name, position in walk.targets(line):
            key = element_key(name.text, position) if position else name.text
            passes = loop and one_line(loop.range.span)
            if (key, passes) in replaced:
                errors.append(ModelError(f"`{key}` is replaced twice", name.span, "remove one"))
            replaced.add((key, passes))
    return lines


def _lines(
    body: list[tree.Statement], loop: tree.For | None
) -> Iterator[tuple[tree.Statement, tree.For | None]]:
    for line in body:
        if isinstance(line, tree.For) and not line.until and not loop:
            yield from _lines(line.body, line)
        else:
            yield line, loop


def _together(errors: list[ModelError]) -> ModelError:
    def place(error: ModelError) -> int:
        return error.span.start if error.span else 0

    distinct = {(place(error), error.message): error for error in errors}
    first, *others = sorted(distinct.values(), key=place)[:MAX_ERRORS]
    first.others = others
    return first


@contextlib.contextmanager
def _deep_stack() -> Iterator[None]:
    """Room for formulas nested to the limit, which take about ten frames a level."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10 * MAX_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
