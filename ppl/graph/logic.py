"""The language's truth values: 1, 0, or NaN where an operand that matters is undefined."""

from __future__ import annotations

import numpy as np

from ppl.graph.node import Value, composite


def _defined(a: Value, b: Value, holds: Value) -> Value:
    return np.where(np.isnan(a) | np.isnan(b), np.nan, np.where(holds, 1.0, 0.0))


@composite(cost=4)
def lt(a: Value, b: Value) -> Value:
    return _defined(a, b, a < b)


@composite(cost=4)
def le(a: Value, b: Value) -> Value:
    return _defined(a, b, a <= b)


@composite(cost=4)
def eq(a: Value, b: Value) -> Value:
    return _defined(a, b, a == b)


@composite(cost=4)
def truth(a: Value) -> Value:
    """Any number but zero is true."""
    return _defined(a, a, a != 0)


@composite(cost=4)
def negation(a: Value) -> Value:
    return _defined(a, a, a == 0)


@composite(cost=4)
def branch(condition: Value, then: Value, otherwise: Value) -> Value:
    return np.where(np.isnan(condition), condition, np.where(condition != 0, then, otherwise))


@composite(cost=6)
def both(a: Value, b: Value) -> Value:
    return branch(a, truth(b), 0.0)


@composite(cost=6)
def either(a: Value, b: Value) -> Value:
    return branch(a, 1.0, truth(b))


@composite(cost=1)
def checked(value: Value, holds: Value, shown: Value, message: str) -> Value:
    return np.where(holds, value, np.nan)


def check(value: Value, holds: Value, message: str, shown: Value) -> Value:
    """`value`, made undefined unless the boolean `holds`.

    If that reaches a result, the error is `message` with `shown` in place of its `{}`.
    """
    return checked(value, holds, shown, attr=message)
