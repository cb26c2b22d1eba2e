"""Families, and laws: a family with its parameters."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from ppl.distributions.cases import CASES_COST, Cases, CaseTable
from ppl.distributions.distribution import Distribution, Moments, Outcomes
from ppl.errors import ModelError
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Value, apply, number
from ppl.graph.point import Point

_LONGEST_LIST = 6


class Family:
    """What a model can name after `~`. Its errors are `ModelError`s without a span."""

    name: str
    aliases: tuple[str, ...] = ()
    kind: Literal["univariate", "vector", "copula"] = "univariate"

    def bind(
        self,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        size: int | None = None,
        names: Sequence[str] | None = None,
    ) -> Law:
        """The law with these arguments: floats, nodes, laws, arrays, or nested lists of those.

        Constant parameters are checked now, random ones in each sample. A joint family is told
        the `size` and the `names` of what it draws or couples.
        """
        raise NotImplementedError

    def __call__(self, *args: Any, **kwargs: Any) -> Law:
        return self.bind(args, kwargs)


@dataclass(frozen=True, eq=False)
class Law:
    """A family with its parameters, by their canonical names in positional order.

    `bounds` are those of truncation. `size` counts the components of a joint law. The functions
    take floats, arrays and nodes, and exist for univariate laws only.
    """

    family: Family
    parameters: Mapping[str, Any]
    bounds: tuple[Value, Value] | None = None
    size: int | None = None
    # A table and the number that picks its row. A law that is changed by `replace` loses them.
    _case: tuple[CaseTable, Node] | None = field(default=None, init=False)

    @functools.cached_property
    def operands(self) -> tuple[Node, ...]:
        """The nodes among the parameters and bounds. There are none if the law is constant."""
        return tuple(dict.fromkeys(_nodes([*self.parameters.values(), self.bounds, self._case])))

    def with_operands(self, operands: Sequence[Node]) -> Self:
        new = {old.id: operand for old, operand in zip(self.operands, operands, strict=True)}
        if all(new[old.id] is old for old in self.operands):
            return self
        parameters = {name: _replaced(value, new) for name, value in self.parameters.items()}
        law = replace(self, parameters=parameters, bounds=_replaced(self.bounds, new))
        case = _replaced(self._case, new)
        return law._with_case(case) if case and isinstance(case[1], Node) else law

    def within(self, loops: Sequence[Loop]) -> Self:
        """The law of a variable that is drawn inside these loops, with its `cases`, if any."""
        table = CaseTable.of(self, loops)
        return self._with_case((table, table.source)) if table else self

    def _with_case(self, case: tuple[CaseTable, Node]) -> Self:
        law = replace(self)
        vars(law)["_case"] = case
        return law

    def truncated(self, low: Value, high: Value) -> Self:
        raise ModelError(f"{self.family.name} has several components, and cannot be truncated")

    @property
    def distribution(self) -> Distribution:
        raise ModelError(f"{self.family.name} has several components, and one number is needed")

    @property
    def discrete(self) -> bool:
        """Whether every value that it takes has a probability of its own."""
        return self.size is None and self.distribution.discrete

    @property
    def continuous(self) -> bool:
        """Whether it has no discrete part, leaving aside a random width that may be zero."""
        return self.size is not None or self.distribution.continuous

    @property
    def support(self) -> tuple[Value, Value]:
        return self.distribution.support

    @property
    def outcomes(self) -> Outcomes | None:
        """Values in rising order with their probabilities, if constant and few enough to list."""
        return self._quietly(lambda: self.distribution.outcomes) if self.discrete else None

    @property
    def cases(self) -> Cases | None:
        """Like `outcomes`, for a law whose parameters follow from one small whole number."""
        with np.errstate(all="ignore"):
            return self._case and self._case[0].cases(self._case[1])

    def completed(self, x: Value, point: Point) -> Value:
        """A draw from `cases`, or for a sample that has no row there, the quantile at `point`."""
        return self._case[0].completed(x, self._case[1], point) if self._case else x

    @property
    def quantile_cost(self) -> float:
        """About how many additions take as long as `quantile`. Asking builds no table for it."""
        return CASES_COST if self.cases else float(self._quietly(lambda: self.distribution.cost))

    def logpdf(self, x: Value) -> Value:
        """Normalised, truncation included; of the mass at a point that has one; -inf outside."""
        return self._defined(lambda: self.distribution.logpdf(_operand(x)))

    def cdf(self, x: Value) -> Value:
        return self._defined(lambda: self.distribution.tail(_operand(x), upper=False))

    def sf(self, x: Value) -> Value:
        return self._defined(lambda: self.distribution.tail(_operand(x), upper=True))

    def quantile(self, point: Point) -> Value:
        """The least x whose cdf reaches `point.u`: a formula, a table, or a search per sample."""
        point = replace(point, u=_operand(point.u), v=_operand(point.v))
        if self._case and self.cases and isinstance(point.u, Node):
            return self.completed(self._case[0].quantile(self._case[1], point), point)
        x = self._defined(lambda: self.distribution.quantile(point))
        return point.monotone(x) if self.continuous and not self.operands else x

    def moments(self) -> Moments:
        """Mean and sd; None where there is none, or the law is not constant."""
        if self.operands or self.size is not None:
            return None, None
        mean, sd = (
            float(x) if x is not None and np.isfinite(x) else None
            for x in self._quietly(self.distribution.moments)
        )
        return mean, sd

    def __str__(self) -> str:
        return self._name() + (f" truncated {show(self.bounds)}" if self.bounds else "")

    def _name(self) -> str:
        parameters = (f"{name}={show(value)}" for name, value in self.parameters.items())
        return f"{self.family.name}({', '.join(parameters)})"

    def _defined(self, compute: Callable[[], Value]) -> Value:
        value = self._quietly(compute)
        for operand in self.operands:
            value = apply("where", operand != operand, operand, value)
        return value if isinstance(value, Node) else np.asarray(value, float)[()]

    @staticmethod
    def _quietly(compute: Callable[[], Value]) -> Value:
        """Formulas compute both sides of a choice, so overflow on the other side is routine."""
        with np.errstate(all="ignore"):
            return compute()


def show(value: Any) -> str:
    """A parameter as a model would write it, with `…` for what varies or is left out."""
    if isinstance(value, Node):
        return "…"
    if isinstance(value, Law | str):
        return str(value)
    if isinstance(value, list | tuple) or np.ndim(value):
        rest = [f"… {len(value)} in all"] if len(value) > _LONGEST_LIST else []
        return f"[{', '.join([*map(show, value[:_LONGEST_LIST]), *rest])}]"
    exact = f"{value:.15g}"
    typed = float(f"{value:.14g}") == value  # rather than computed, which fills every digit
    return exact if typed or len(exact) <= 12 else f"{value:.6g}"


def _operand(x: Value) -> Value:
    return x if isinstance(x, Node) else np.asarray(x, float)[()]


def _nodes(value: Any) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, Law):
        yield from value.operands
    elif isinstance(value, list | tuple):
        for element in value:
            yield from _nodes(element)


def _replaced(value: Any, new: Mapping[int, Node]) -> Any:
    if isinstance(value, Node):
        known = number(new[value.id])
        return new[value.id] if known is None or np.isnan(known) else np.float64(known)
    if isinstance(value, Law):
        return value.with_operands([new[operand.id] for operand in value.operands])
    if isinstance(value, list | tuple):
        return type(value)(_replaced(element, new) for element in value)
    return value
