"""A formula as its logarithm, so that `x^200 * exp(-x)` neither overflows nor vanishes."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from ppl.distributions.numerics.control import log_difference
from ppl.graph import logic
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Value, as_node, number, special
from ppl.graph.walk import order, rebuild, rewrite

Signed: TypeAlias = tuple[Value, Value]
"""A number's sign, as 1 or -1, and the log of its size."""

_ENTERED = {
    *("multiply", "divide", "power", "sqrt", "absolute", "negative", "add", "subtract"),
    *("branch", "where", "checked", "maximum", "minimum"),
}
_STEEP = {"exp", "power", "cosh", "sinh", "special", "result"}


def signed_log(formula: Node) -> Signed:
    logs: dict[int, Signed] = {}

    def of(node: Node) -> Signed:
        return logs.get(node.id) or _leaf(node)

    for node in order([formula], lambda node: node.op in _ENTERED):
        logs[node.id] = _combined(node, [of(arg) for arg in node.args])
    return of(formula)


def rearranged(formula: Node) -> Node:
    """The same formula, less the cancellation of `1 - cos(x)` and the overflow inside a `log`."""

    def rule(node: Node, args: list[Node]) -> Value:
        match node.op, [number(arg) or arg.op for arg in args]:
            case "log", _ if any(part.op in _STEEP for part in order(args)):
                sign, log = signed_log(args[0])
                return np.where((sign < 0) & (log > -np.inf), np.nan, log)
            case "log", ["add"] if 1 in (terms := [number(arg) for arg in args[0].args]):
                return np.log1p(args[0].args[1 - terms.index(1)])
            case "power", [float(base), str()] if base > 0:
                return np.exp(np.log(base) * args[1])
            case "subtract", [1, "cos"]:
                return 2 * np.sin(args[1].args[0] / 2) ** 2
            case "subtract", ["cosh", 1]:
                return 2 * np.sinh(args[0].args[0] / 2) ** 2
        return rebuild(node, args)

    return rewrite([formula], rule)[0]


def term_of(node: Node, op: str) -> Node | None:
    """What each pass adds or multiplies, if `node` is the result of a loop that does only that."""
    if node.op != "result" or len(states := Loop.states_of(node.args[0])) != 1:
        return None
    state, _, following = states[0]
    if following.op != op or following.args[0] is not state:
        return None
    term = following.args[1]
    return None if any(part is state for part in order([term, node.args[0].args[1]])) else term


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
    for op, combine in ("add", _sum), ("multiply", _product):
        if (term := term_of(node, op)) is not None:
            loop = Loop.of(node.args[0])
            sign, log = map(loop.carry, _plain(node.args[0].args[2]))
            following = combine((sign, log), signed_log(term))
            loop.advance(sign, following[0])
            loop.advance(log, following[1])
            sign, log = loop.finals([sign, log])
            return sign, log
    return _plain(node)


def _combined(node: Value, args: list[Signed]) -> Signed:
    (sign, log), (last_sign, last_log) = args[0], args[-1]
    match node.op:
        case "multiply":
            return _product(*args)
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
        case "maximum" | "minimum":
            first = getattr(np, node.op)(sign * log, last_sign * last_log) == sign * log
            first = np.where(sign == last_sign, first, node == node.args[0])
            log = np.where(np.isnan(log) | (first & ~np.isnan(last_log)), log, last_log)
            return np.where(first, sign, last_sign), log
        case "branch" | "where":
            sides = zip(*args[1:], strict=True)
            sign, log = (rebuild(node, [node.args[0], *map(as_node, pair)]) for pair in sides)
            return sign, log
        case "checked":
            return sign, logic.check(log, node.args[1], node.attr, node.args[2])
    last_sign = -last_sign if node.op == "subtract" else last_sign
    total = _sum(args[0], (last_sign, last_log))
    if all(arg.op == "exp" or number(arg) in (1, -1) for arg in node.args):
        return total  # these logs are exact, so `exp(x) - 1` does not cancel near zero
    # Any other difference keeps more digits as it was written, if that stayed within range.
    plain = (sign * last_sign < 0) & (abs(np.maximum(log, last_log)) < 600) & (abs(node) < np.inf)
    sign, log = (np.where(plain, *pair) + 0.0 for pair in zip(_plain(node), total, strict=True))
    return sign, log


def _product(first: Signed, second: Signed) -> Signed:
    # An indicator's zero holds even where the other factor is undefined.
    zero = (first[1] == -np.inf) | (second[1] == -np.inf)
    return first[0] * second[0], np.where(zero, -np.inf, first[1] + second[1])


def _sum(first: Signed, second: Signed) -> Signed:
    (sign, log), (other_sign, other) = first, second
    difference = log_difference(np.maximum(log, other), np.minimum(log, other))
    total: Value = np.where(sign == other_sign, np.logaddexp(log, other), difference)
    larger: Value = np.where(log > other, sign, other_sign)
    return larger + 0.0, total + 0.0
