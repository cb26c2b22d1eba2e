"""Matching a family's arguments to its parameters, and checking their values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ppl.distributions.law import Law, show
from ppl.errors import ModelError
from ppl.graph import logic
from ppl.graph.node import Node, Value, number


@dataclass(frozen=True)
class Check:
    """What a parameter must be, as a formula and in words. NaN must fail it."""

    holds: Callable[[Value], Value]
    wording: str

    def __call__(self, what: str, value: Any) -> Value:
        value = scalar(what, value)
        return require(value, self.holds(value), f"{what} must be {self.wording}, but is {{}}")


FINITE = Check(lambda x: abs(x) < np.inf, "finite")
POSITIVE = Check(lambda x: (x > 0) & (x < np.inf), "positive and finite")
NON_NEGATIVE = Check(lambda x: (x >= 0) & (x < np.inf), "finite and not negative")
RATE = Check(lambda x: x > 0, "positive")  # infinite where the scale is zero
PROBABILITY = Check(lambda x: (x >= 0) & (x <= 1), "between 0 and 1")
WHOLE = Check(lambda x: (np.floor(x) == x) & (abs(x) < np.inf), "a whole number")
COUNT = Check(lambda x: (np.floor(x) == x) & (x >= 0) & (x < np.inf), "a whole number, 0 or more")


def require(value: Value, holds: Value, message: str, shown: Value = None) -> Value:
    """`value`, provided that `holds`: checked now if that is known, otherwise in each sample.

    `shown`, by default the value, replaces the `{}` of the message.
    """
    shown = value if shown is None else shown
    if isinstance(holds, Node) and number(holds) is None:
        return logic.check(value, holds, message, shown)
    if not number(holds):
        raise ModelError(message.replace("{}", show(shown)))
    return value


def scalar(what: str, value: Any) -> Value:
    """One number: a float if it is constant, otherwise a node."""
    if not isinstance(value, Node | Real):
        found = "text" if isinstance(value, str) else "a list"
        hint = None
        if isinstance(value, Law):
            found, hint = "a distribution", f"draw it first, as in `a ~ {value.family.name}(...)`"
        raise ModelError(f"{what} must be a number, but is {found}", hint=hint)
    known = number(value)
    return value if known is None else np.float64(known)


def numbers(what: str, values: Any, check: Check = FINITE) -> Any:
    """A list of checked numbers: an array if they are all constant."""
    if isinstance(values, np.ndarray) and values.shape[1:] in ((), (1,)) and len(values):
        values = values.ravel()  # a file of one column with no header is read as a matrix
        for position in np.flatnonzero(~check.holds(values))[:1]:
            check(f"entry {position + 1} of {what}", values[position])
        return values.astype(float)
    if not isinstance(values, list | tuple) or not values:
        raise ModelError(f"{what} must be a list of one or more numbers, such as [1, 2, 3]")
    checked = [check(f"entry {i} of {what}", value) for i, value in enumerate(values, 1)]
    return checked if any(isinstance(value, Node) for value in checked) else np.array(checked)


_FOREIGN_PARAMETERS = {
    (family, name): hint
    for (family, names), hint in {
        ("LogNormal", "meanlog sdlog"): "write LogNormal(mu=…, sigma=…): they are of the logarithm",
        ("LogNormal", "median ef"): "write LogNormal(p50=median, p95=median * error_factor)",
        ("LogNormal", "gm gsd"): "write LogNormal(mu=log(gm), sigma=log(gsd))",
        ("Normal", "var variance"): "write Normal(mean, sd), where sd is sqrt(variance)",
        ("Exponential", "scale"): "write Exponential(mean=…): the scale is the mean",
    }.items()
    for name in names.split()
}


def by_name(
    family: str,
    names: Sequence[str],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    others: Collection[str] = (),
    usage: str | None = None,
) -> dict[str, Any]:
    """The arguments under their names. Those in `others` can be given only by name."""
    usage = usage or f"write {family}({', '.join(names)})"
    if len(args) > len(names):
        most = f"{len(names)} argument{'s' * (len(names) != 1)}"
        raise ModelError(f"{family} takes at most {most}, but has {len(args)}", hint=usage)
    given = dict(zip(names, args, strict=False))
    for name, value in kwargs.items():
        if name in given:
            raise ModelError(f"{family} is given `{name}` twice, by position and name", hint=usage)
        if name not in names and name not in others:
            # Never the nearest spelling: `meanlog` is like `mean`, and means something else.
            hint = _FOREIGN_PARAMETERS.get((family, name.lower()), usage)
            raise ModelError(f"{family} has no parameter `{name}`", hint=hint)
        given[name] = value
    return given
