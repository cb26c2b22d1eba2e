"""The built-in names: operators, constants and functions of numbers."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from ppl.graph import logic
from ppl.graph.node import Node, Value, apply, number, special


def _power(base: Value, exponent: Value) -> Value:
    # IEEE 754 makes NaN^0 and 1^NaN one, which would drop an undefined value.
    result = base**exponent
    if number(exponent) in (0, None) and base.op != "const":
        result = np.where(np.isnan(base), base, result)
    if number(base) in (1, None) and exponent.op != "const":
        result = np.where(np.isnan(exponent), exponent, result)
    return result


OPERATORS: dict[str, Callable[[Node, Node], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "<": logic.lt,
    "<=": logic.le,
    ">": lambda a, b: logic.lt(b, a),
    ">=": lambda a, b: logic.le(b, a),
    "==": logic.eq,
    "!=": lambda a, b: logic.negation(logic.eq(a, b)),
}
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "inf": math.inf}


class Formula(NamedTuple):
    function: Callable[..., Value]
    parameters: tuple[str, ...] = ("x",)


def _op(name: str, *parameters: str) -> Formula:
    return Formula(functools.partial(apply, name), parameters or ("x",))


def _clamp(x: Value, low: Value, high: Value) -> Value:
    return np.where(low <= high, np.minimum(np.maximum(x, low), high), np.nan)


FORMULAS = {
    **{name: _op(name) for name in ("exp", "expm1", "log", "log2", "log10", "log1p", "sqrt")},
    **{name: _op(name) for name in ("sign", "floor", "ceil", "round")},
    **{name: _op(name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": _op(f"arc{name}") for name in ("sin", "cos", "tan")},
    **{name: Formula(special.function(name)) for name in ("erf", "erfc", "gamma")},
    "lgamma": Formula(special.function("gammaln")),
    "ln": _op("log"),
    "abs": _op("absolute"),
    "mod": _op("remainder", "a", "b"),
    "atan2": _op("arctan2", "y", "x"),
    "clamp": Formula(_clamp, ("x", "low", "high")),
}
AGGREGATES = ("sum", "prod", "min", "max", "mean")
ARRAY_FUNCTIONS = ("len", "last", "sort")
LAW_FUNCTIONS = ("pdf", "cdf", "quantile")
FUNCTIONS = (*FORMULAS, *AGGREGATES, *ARRAY_FUNCTIONS, *LAW_FUNCTIONS, "data")
QUERIES = ("E", "P", "Var", "SD", "Cov", "Corr", "Quantile", "Median", "CVaR")

FOREIGN_NAMES = {
    name: hint
    for names, hint in {
        "n norm gaussian gauss rnorm randn risknormal norm.inv": "write `Normal(mean, sd)`",
        "u unif runif rand random riskuniform": "draw it first: `u ~ Uniform(0, 1)`",
        "rectangular rect": "write `Uniform(low, high)`",
        "pi": "write `pi`, with no brackets",
        "bin binom rbinom": "write `Binomial(n, p)`",
        "t rt student": "write `StudentT(df)`",
        "categorical choice": "write `Discrete(values, weights)`",
        "mvn mvnormal multivariatenormal": "write `(x, y) ~ MultiNormal(mean, cov)`",
        "truncnorm truncatednormal truncnormal": "write `Normal(0, 1) truncated [a, b]`",
        "pr prob probability": "write `P[event]`",
        "expectation expected": "write `E[x]`",
        "std stdev": "write `SD[x]`",
        "variance": "write `Var[x]`",
        "percentile": "write `Quantile[x, 0.95]`",
        "es tvar": "write `CVaR[x, 0.95]`",
        "avg average": "write `mean(...)` for an array, or `E[x]` for an expectation",
        "length size count": "write `len(a)`",
        "pow power": "write `x^y`",
        "if ifelse where iif": "write `if CONDITION then A else B`",
        "i indicator": "a comparison is already 1 or 0: write `(x > 0)`",
        "pnorm phi φ": "write `cdf(Normal(0, 1), x)`",
        "qnorm": "write `quantile(Normal(0, 1), p)`",
        "factorial": "write `gamma(n + 1)`",
        "pmax": "write `max(a, b)`",
        "pmin": "write `min(a, b)`",
        "clip": "write `clamp(x, low, high)`",
        "int trunc": "write `floor(x)`",
        "c array": "a list is written `[1, 2, 3]`",
        "range seq": "a range is written `1..n`",
        "read_csv read.csv": 'write `data("file.csv", "column")`',
    }.items()
    for name in names.split()
}
FOREIGN_CONSTANTS = {"true": "write `1`", "false": "write `0`", "infinity": "write `inf`"}


def spelling(name: str, known: Collection[str]) -> str | None:
    """The built-in that `name` is, in any letter case."""
    if name in known:
        return name
    folded = name.casefold()
    return next((candidate for candidate in known if candidate.casefold() == folded), None)
