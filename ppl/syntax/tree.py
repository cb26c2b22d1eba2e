"""The syntax tree. Every node knows its place in the text.

Runs of one operator, and `else if` ladders, are flat, so a long formula is not a deep tree.
"""

from __future__ import annotations

from array import array
from typing import NamedTuple, TypeAlias

from ppl.errors import Span


class Number(NamedTuple):
    span: Span
    value: float


class String(NamedTuple):
    span: Span
    text: str


class Name(NamedTuple):
    span: Span
    text: str


class Numbers(NamedTuple):
    """A long run of plain numbers at the start of a list's items."""

    span: Span
    values: array[float]


class List(NamedTuple):
    span: Span
    items: list[Expression]


class Tuple(NamedTuple):
    span: Span
    items: list[Expression]


class Unary(NamedTuple):
    span: Span
    operator: str
    operand: Expression


class Arithmetic(NamedTuple):
    """Operands joined from the left by `+ - * / ^`."""

    span: Span
    operators: list[str]
    operands: list[Expression]


class Comparison(NamedTuple):
    span: Span
    operators: list[str]
    operands: list[Expression]


class Logic(NamedTuple):
    span: Span
    operator: str
    operands: list[Expression]


class Conditional(NamedTuple):
    """`if ... then ... else if ...`; the (condition, value) branches run from last to first."""

    span: Span
    branches: list[tuple[Expression, Expression]]
    otherwise: Expression


class Call(NamedTuple):
    """`head(items | condition)`."""

    span: Span
    head: Name
    items: list[Expression]
    condition: Expression | None


class Index(NamedTuple):
    """`head[items | condition]`: an element, a slice or a query."""

    span: Span
    head: Expression
    items: list[Expression]
    condition: Expression | None


class Range(NamedTuple):
    span: Span
    first: Expression
    last: Expression


class Generator(NamedTuple):
    span: Span
    element: Expression
    variable: Name
    range: Range


class Keyword(NamedTuple):
    """`name = value` among arguments."""

    span: Span
    name: Name
    value: Expression


class Proposal(NamedTuple):
    """`target ~ law` among arguments."""

    span: Span
    target: Expression
    law: Expression


class Truncated(NamedTuple):
    span: Span
    law: Expression
    low: Expression
    high: Expression


class Density(NamedTuple):
    span: Span
    logarithmic: bool
    formula: Expression
    low: Expression
    high: Expression


Expression: TypeAlias = (
    Number
    | String
    | Name
    | Numbers
    | List
    | Tuple
    | Unary
    | Arithmetic
    | Comparison
    | Logic
    | Conditional
    | Call
    | Index
    | Range
    | Generator
    | Keyword
    | Proposal
    | Truncated
    | Density
)


class Target(NamedTuple):
    """What a statement defines: `name` or `name[position]`."""

    span: Span
    name: Name
    position: Expression | None


class Assignment(NamedTuple):
    span: Span
    target: Target
    value: Expression


class Function(NamedTuple):
    span: Span
    name: Name
    parameters: list[Name]
    body: Expression


class Draw(NamedTuple):
    span: Span
    targets: list[Target]
    law: Expression
    via: Call | None


class Couple(NamedTuple):
    span: Span
    members: list[Expression]
    copula: Expression


class Setting(NamedTuple):
    """`samples`, `within` or `confidence`, with its value."""

    span: Span
    word: str
    value: Expression


class Label(NamedTuple):
    span: Span
    name: Name
    positions: list[Expression]


class Report(NamedTuple):
    """`estimate`, `describe` or `sensitivity`."""

    span: Span
    kind: str
    label: Label | None
    value: Expression
    condition: Expression | None
    methods: list[Call]
    settings: list[Setting]


class Seed(NamedTuple):
    span: Span
    value: int


class For(NamedTuple):
    span: Span
    variable: Name
    range: Range
    body: list[Statement]
    until: Expression | None


class Scenario(NamedTuple):
    span: Span
    name: Name
    body: list[Statement]


class Broken(NamedTuple):
    """Text that did not parse, and the names it may have meant to define."""

    span: Span
    names: list[str]


Statement: TypeAlias = (
    Assignment | Function | Draw | Couple | Report | Seed | For | Scenario | Broken
)
