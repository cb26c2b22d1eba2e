"""What the compiler makes of a model: its variables and its queries, over one graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ppl.errors import Source, Span
from ppl.graph.lanes import parameter
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Value, as_node, make
from ppl.graph.walk import order


@dataclass(frozen=True, eq=False)
class Options:
    """`NAME` or `NAME(args)`, as written after `via` or after a query.

    An argument is a float where it is constant, otherwise a node, a law, a string or a list.
    `proposals` holds the arguments written `x ~ Law`.
    """

    name: str
    span: Span
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    proposals: tuple[tuple[Variable, Any], ...] = ()

    @property
    def given(self) -> bool:
        """Whether it has any arguments."""
        return bool(self.args or self.kwargs or self.proposals)


@dataclass(frozen=True, eq=False)
class Variable:
    """One `~` statement, or the copula of one `couple`.

    `name` is what results call it: `x`, `s[0]`, and `claim` or `z` in a loop. No two variables of
    a scenario share one, so a second local `z` is `z#2`. `stream` addresses its random numbers: it
    is the same in every scenario, and is not changed by unrelated statements. `loops` are those
    around the statement, outermost first, and they count from `firsts`, or 1 where that varies.
    """

    name: str
    stream: str
    law: Any
    span: Span
    via: Options | None = None
    loops: tuple[Loop, ...] = ()
    firsts: tuple[int, ...] = ()
    written: str = ""

    @property
    def distribution(self) -> str:
        """Its law as text: as `written` where a parameter varies, and so has no value to show."""
        return self.written or str(self.law)

    def total(self, term: Value) -> Node:
        """The sum of `term` over all passes of the variable's loops."""
        for loop in reversed(self.loops):
            term = loop.reduce(0.0, as_node(term).__radd__)
        return as_node(term)


class Draw(NamedTuple):
    """The parts of a `draw` node.

    `passes` has one position per loop of the variable. `operands` replace `law.operands`.
    A joint law is drawn one `component` at a time, counted from 0; a copula's components are packed
    points. A coupled variable has one of those as its `source`, and is its law's quantile there.
    """

    variable: Variable
    passes: Sequence[Value]
    operands: Sequence[Value]
    component: Value = None
    source: Value = None

    def node(self) -> Node:
        extras = [part for part in (self.component, self.source) if part is not None]
        attr = (self.variable, self.component is not None, self.source is not None)
        return make("draw", [as_node(x) for x in (*self.passes, *self.operands, *extras)], attr)

    @classmethod
    def of(cls, node: Node, args: Sequence[Node] | None = None) -> Draw:
        variable, has_component, has_source = node.attr
        rest = list(node.args if args is None else args)
        source = rest.pop() if has_source else None
        component = rest.pop() if has_component else None
        depth = len(variable.loops)
        return cls(variable, rest[:depth], rest[depth:], component, source)


def variables_of(roots: Sequence[Node]) -> list[Variable]:
    """The variables that `roots` depend on, in the order of the model's text."""
    found = dict.fromkeys(node.attr[0] for node in order(roots) if node.op == "draw")
    return sorted(found, key=lambda variable: variable.span.start)


@dataclass(frozen=True, eq=False)
class Statistic:
    """One `E[...]`, `Quantile[...]` and so on. `Median` is the quantile at level 0.5.

    The value of `P`, and any condition, is a truth value of `ppl.graph.logic`.
    """

    kind: Literal["E", "P", "Var", "SD", "Cov", "Corr", "Quantile", "CVaR"]
    values: tuple[Node, ...]
    condition: Node | None = None
    level: float = 0.5
    lower_tail: bool = False


def statistic(position: int) -> Node:
    """Stands for `Query.statistics[position]` in `Query.formula`."""
    return parameter(f"statistic {position}")


@dataclass(frozen=True, eq=False)
class Query:
    """An `estimate`, `describe` or `sensitivity`. The last two have one statistic, of kind `E`.

    Estimates from one statement in a loop share a `curve`: their label without its index.
    """

    kind: Literal["estimate", "describe", "sensitivity"]
    label: str
    span: Span
    statistics: tuple[Statistic, ...]
    formula: Node
    methods: tuple[Options, ...] = ()
    samples: int | None = None
    within: float | None = None
    relative: bool = False
    confidence: float = 0.95
    curve: str | None = None

    @property
    def fixed(self) -> bool:
        """Whether it takes its `samples` whatever the error."""
        return bool(self.samples) and not self.within

    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Named:
    """A name's value, outside any loop: one node, or an array's elements from index `first`."""

    nodes: tuple[Node, ...]
    first: int | None = None


@dataclass(frozen=True, eq=False)
class Scenario:
    """The model under one set of definitions. Every scenario has the same queries, in order.

    `names` has every name visible at the end of the file that is a number or an array of constant
    length; it may compute its entries only when asked. `groups` gives the input that `sensitivity`
    counts each variable under: its name, its array's, or its coupled set's (`x, y`). `draws` gives
    the draw of each variable that is not joint, in a pass of its loops, as the queries use it.
    """

    name: str | None
    variables: tuple[Variable, ...]
    queries: tuple[Query, ...]
    names: Mapping[str, Named]
    groups: Mapping[Variable, str]
    draws: Mapping[Variable, Node]


class DataRead(NamedTuple):
    """One `data(...)`: the file as the model names it, and the column, or None for them all."""

    file: str
    column: str | None
    rows: int


@dataclass(frozen=True, eq=False)
class Graph:
    """A compiled model. `scenarios[0]` is the base, which has no name.

    `sites` gives, by node id, where a node that can turn defined arguments into NaN was written,
    and that node itself, which keeps the id alive.
    """

    source: Source
    scenarios: tuple[Scenario, ...]
    sites: Mapping[int, tuple[Span, Node]]
    seed: int | None = None
    data: tuple[DataRead, ...] = ()
