"""Declaring a univariate family, and binding it to arguments."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from ppl.distributions import percentiles as fitting
from ppl.distributions.arguments import FINITE, by_name, require, scalar
from ppl.distributions.declared import declare
from ppl.distributions.distribution import Distribution
from ppl.distributions.formulas import Formulas
from ppl.distributions.law import Family, Law, show
from ppl.distributions.listed import listed
from ppl.distributions.numerics.control import traced
from ppl.distributions.stack import precomputed
from ppl.distributions.truncation import EMPTY, Truncated, truncate
from ppl.errors import ModelError
from ppl.graph.node import Value, number

Maker: TypeAlias = Callable[..., Formulas | Distribution]
Form: TypeAlias = Callable[..., Mapping[str, Value]]
Checker: TypeAlias = Callable[[str, Any], Any]


def family(
    *,
    aliases: Sequence[str] = (),
    ordered: Sequence[Sequence[str]] = (),
    forms: Sequence[Form] = (),
    percentiles: Form | None = None,
    **checks: Checker,
) -> Callable[[Maker], Univariate]:
    """Makes a family of a `Formulas` class, or of a function from parameters to formulas.

    `checks` says by name what each parameter must be; the default is `FINITE`. The parameters
    named in a chain of `ordered` must not fall. Each of `forms` is another way to give parameters:
    a function from its own arguments to the usual ones. `percentiles` is the form for two
    percentiles, as in `ppl.distributions.percentiles`; without it they are fitted numerically.
    """
    return lambda make: Univariate(make, checks, tuple(aliases), ordered, forms, percentiles)


@dataclass(eq=False)
class Univariate(Family):
    make: Maker
    checks: Mapping[str, Checker]
    aliases: tuple[str, ...] = ()
    ordered: Sequence[Sequence[str]] = ()
    forms: Sequence[Form] = ()
    percentiles: Form | None = None

    def __post_init__(self) -> None:
        self.name, self.__doc__ = self.make.__name__, self.make.__doc__

    def bind(
        self,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        size: int | None = None,
        names: Sequence[str] | None = None,
    ) -> Law:
        usual = _signature(self.make)
        levels = [name for name in kwargs if fitting.level(name) is not None]
        others = [name for form in self.forms for name in _signature(form)]
        given = by_name(self.name, list(usual), args, kwargs, [*others, *levels], self._usage)
        with np.errstate(all="ignore"):
            if not given.keys() <= usual.keys():
                given = self._checked(given)
                # No parameters say "no width" for every family, so that is a law of its own.
                if constant := _without_width(given, levels):
                    return Constant(*constant)
                found = self._from_percentiles(given, levels) if levels else self._from_form(given)
                given = {name: precomputed(value) for name, value in found.items()}
            parameters = {name: given.get(name, default) for name, default in usual.items()}
            if missing := [name for name, value in parameters.items() if value is None]:
                raise self._misfit(f"needs `{'` and `'.join(missing)}`")
            law = UnivariateLaw(self, self._checked(parameters))
            law.distribution  # noqa: B018 (making it can find a fault in the parameters)
        return law

    def _checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        checked = {
            name: self.checks.get(name, FINITE)(f"`{name}` of {self.name}", value)
            for name, value in given.items()
        }
        for chain in self.ordered:
            for lesser, greater in itertools.pairwise(name for name in chain if name in checked):
                a, b = checked[lesser], checked[greater]
                floor = f"`{lesser}`" + ("" if traced(a) else f" ({show(a)})")
                message = f"`{greater}` of {self.name} must be at least {floor}, but is {{}}"
                checked[greater] = require(b, a <= b, message)
        return checked

    def _from_form(self, given: Mapping[str, Value]) -> Mapping[str, Value]:
        for form in self.forms:
            if _fits(_signature(form), given):
                return form(**given)
        raise self._misfit(f"cannot be given by `{'` and `'.join(given)}`")

    def _from_percentiles(self, given: dict[str, Value], levels: list[str]) -> Mapping[str, Value]:
        rest = {name: value for name, value in given.items() if name not in levels}
        usual = _signature(self.make)
        if self.percentiles:
            extra = dict(list(_signature(self.percentiles).items())[2:])
        else:
            extra = {name: default for name, default in usual.items() if default is not None}
        free = [name for name in usual if name not in extra]
        if len(levels) != 2 or not _fits(extra, rest) or not (self.percentiles or len(free) == 2):
            raise self._misfit(f"cannot be given by `{'` and `'.join(given)}`")
        low, high = fitting.pair(self.name, {name: given[name] for name in levels})
        if self.percentiles:
            return self.percentiles(low, high, **rest)
        checks = {name: self.checks.get(name, FINITE) for name in free}
        return {**rest, **fitting.fit(lambda **p: self(**p, **rest), self.name, checks, low, high)}

    def _misfit(self, what: str) -> ModelError:
        return ModelError(f"{self.name} {what}", hint=self._usage)

    @functools.cached_property
    def _usage(self) -> str:
        ways = [f"{self.name}({', '.join(_signature(self.make))})"]
        ways += [f"{self.name}({'=…, '.join(_signature(form))}=…)" for form in self.forms]
        if self.percentiles:
            extra = "".join(f"{name}=…, " for name in list(_signature(self.percentiles))[2:])
            ways.append(f"{self.name}(p10=…, {extra}p90=…)")
        return f"write {' or '.join(ways)}"


class UnivariateLaw(Law):
    family: Univariate

    @functools.cached_property
    def distribution(self) -> Distribution:
        with np.errstate(all="ignore"):
            if self.bounds is None:
                return self._untruncated()
            base = self._whole.distribution
            if self.operands:
                return Truncated(base, *self.bounds)
            part, _ = truncate(base, *self.bounds)
        if part is None:
            hint = f"{self._whole} has its support in {show(base.support)}"
            raise ModelError(f"{EMPTY} in {show(self.bounds)}", hint=hint)
        return part

    def truncated(self, low: Value, high: Value) -> Self:
        low, high = scalar("the lower bound", low), scalar("the upper bound", high)
        if self.bounds:
            low, high = np.maximum(low, self.bounds[0]), np.minimum(high, self.bounds[1])
        floor = "" if traced(low) else f" ({show(low)})"
        message = f"the truncation is empty: its upper bound, {{}}, is below its lower bound{floor}"
        least, most = self._whole.support
        # A check goes on a bound that varies anyway, so that a constant one stays constant.
        if traced(low):
            low = require(low, low <= high, message, high)
            low = require(low, low <= most, f"{EMPTY} above {{}}")
        else:
            high = require(high, low <= high, message)
        if traced(high):
            high = require(high, high >= least, f"{EMPTY} below {{}}")
        law = replace(self, bounds=(low, high))
        vars(law)["_whole"] = self._whole
        law.distribution  # noqa: B018 (making it finds an empty truncation)
        return law

    @functools.cached_property
    def _whole(self) -> Self:
        return self if self.bounds is None else replace(self, bounds=None)

    def _untruncated(self) -> Distribution:
        return declare(self.family.make(**self.parameters))


@family()
def Constant(value: Value) -> Distribution:
    return listed([value], [1.0])


@functools.cache
def _signature(function: Callable[..., Any]) -> dict[str, Any]:
    """The parameters' names, each with its default or None."""
    if isinstance(function, type) and issubclass(function, Formulas):
        return {name: getattr(function, name, None) for name in function.fields}
    found = inspect.signature(function).parameters.values()
    return {p.name: None if p.default is p.empty else p.default for p in found}


def _fits(signature: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    required = {name for name, default in signature.items() if default is None}
    return required <= given.keys() <= signature.keys()


def _without_width(given: Mapping[str, Value], levels: Sequence[str]) -> list[Value]:
    """The one value of a law whose sd is 0, or whose percentiles are equal; otherwise nothing."""
    if given.keys() >= {"mean", "sd"} and number(given["sd"]) == 0:
        return [given["mean"]]
    values = {number(value) for name, value in given.items() if name in (*levels, "mode")}
    return (
        [given[levels[0]]] if len(levels) == 2 and len(values) == 1 and None not in values else []
    )
