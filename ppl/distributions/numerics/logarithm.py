"""A formula as its logarithm, so that `x^200 * exp(-x)` neither overflows nor vanishes."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from ppl.graph import logic
from ppl.graph.node import Node, Value, number, special
from ppl.graph.walk import order

Signed: TypeAlias = tuple[Value, Value]
"""A number's sign, as 1 or -1, and the log of its size."""

_OPENED = {"multiply", "divide", "power", "sqrt", "absolute", "negative", "add", "subtract"}
_ENTERED = _OPENED | {"branch", "checked"}


def signed_log(formula: Node) -> Signed:
    logs: dict[int, Signed] = {}

    def of(node: Node) -> Signed:
        return logs.get(node.id) or _leaf(node)

    for node in order([formula], lambda node: node.op in _ENTERED):
        logs[node.id] = _combined(node, [of(arg) for arg in node.args])
    return of(formula)


def _plain(x: Value) -> Signed:
    return np.where(x < 0, -1.0, 1.0) + 0.0, np.log(abs(x))


def _leaf(node: Value) -> Signed:
    match node.op, node.attr:
        case "exp", _:
            return 1.0, node.args[0]
        case "cosh" | "sinh" | "expm1", _:
            (x,) = node.args
            large = x if node.op == "expm1" else abs(x) - np.log(2)
            return _plain(node)[0], np.where(large > 40, large, _plain(node)[1])
        case "special", "gamma":
            return _plain(node)[0], special.gammaln(node.args[0])
    return _plain(node)


def _combined(node: Value, args: list[Signed]) -> Signed:
    (sign, log), (last_sign, last_log) = args[0], args[-1]
    match node.op:
        case "multiply":
            # An indicator's zero holds even where the other factor is undefined.
            zero = (log == -np.inf) | (last_log == -np.inf)
            return sign * last_sign, np.where(zero, -np.inf, log + last_log)
        case "divide":
            return sign * last_sign, log - last_log
        case "negative":
            return -sign, log
        case "absolute":
            return 1.0, log
        case "sqrt":
            return 1.0, np.where(sign < 0, np.nan, log / 2)
        case "power":
            exponent = node.args[1]
            unit = 1.0 if number(sign) == 1 else sign**exponent
            return unit, np.where(exponent == 0, 0.0, exponent * log) + 0 * unit
        case "branch":
            then = [logic.branch(node.args[0], a, b) for a, b in zip(*args[1:], strict=True)]
            return then[0], then[1]
        case "checked":
            return sign, logic.check(log, node.args[1], node.attr, node.args[2])
    return _sum(node, args[0], (-last_sign if node.op == "subtract" else last_sign, last_log))


def _sum(node: Value, first: Signed, second: Signed) -> Signed:
    top, alike = np.maximum(first[1], second[1]), first[0] * second[0]
    ratio = np.where(first[1] == second[1], 1.0, np.exp(-abs(first[1] - second[1])))
    sign, log = np.where(first[1] > second[1], first[0], second[0]), top + np.log1p(alike * ratio)
    # A difference keeps more digits as it was written, if that stayed within range.
    plain = (alike < 0) & (abs(top) < 600) & (abs(node) < np.inf)
    return np.where(plain, _plain(node)[0], sign) + 0.0, np.where(plain, _plain(node)[1], log)
