"""Interval arithmetic: limits that a value provably keeps to, wherever it is defined."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ppl.graph.node import Node, apply, number
from ppl.graph.walk import order

Bounds = tuple[float, float]
ANY: Bounds = (-math.inf, math.inf)

_RISING = {"exp", "expm1", "floor", "ceil", "round", "sign", "tanh", "arctan", "sinh", "ndtr"}
_SWITCHES = {"lt", "le", "eq", "minimum", "maximum", "floor", "ceil", "round", "sign", "opaque"}
_RISING_FROM = {"sqrt": 0.0, "log": 0.0, "log2": 0.0, "log10": 0.0, "log1p": -1.0}


def bounds(root: Node, known: Mapping[int, Bounds] = {}) -> Bounds:
    """The least and greatest value of `root`, given those of the nodes `known` by id."""
    return _throughout(root, known)[root.id]


def divisors(root: Node, known: Mapping[int, Bounds] = {}) -> list[Bounds]:
    """The bounds of what `root` divides by, where they include zero. A `tan` counts as one."""
    found, nodes = _throughout(root, known), order([root])
    limits = [found.get(node.args[1].id, ANY) for node in nodes if node.op == "divide"]
    limits += [ANY for node in nodes if node.op == "tan"]
    return [(low, high) for low, high in limits if low <= 0 <= high]


def _throughout(root: Node, known: Mapping[int, Bounds]) -> dict[int, Bounds]:
    found = dict(known)
    for node in order([root], lambda node: node.id not in known and node.op != "fold"):
        low, high = interval(node, [found.get(arg.id, ANY) for arg in node.args])
        found[node.id] = (low, high) if low <= high else ANY
    return found


def interval(node: Node, args: list[Bounds]) -> Bounds:
    """The bounds of one node, from those of its arguments."""
    op = node.op
    if op == "const":
        return node.attr, node.attr
    if op == "draw":
        law = node.attr[0].law
        low, high = map(number, law.support) if law.size is None else (None, None)
        return -math.inf if low is None else low, math.inf if high is None else high
    if op in _RISING or op in _RISING_FROM:
        floor = _RISING_FROM.get(op, -math.inf)
        low, high = (float(apply(op, *(max(arg[end], floor) for arg in args))) for end in (0, 1))
        return low, high
    if not args:
        return ANY
    (a, b), (c, d) = args[0], args[-1]
    same = len(args) == 2 and node.args[0] is node.args[1]
    match op:
        case "checked":
            return a, b
        case "add":
            return a + c, b + d
        case "minimum":
            return min(a, c), min(b, d)
        case "maximum":
            return max(a, c), max(b, d)
        case "negative":
            return -b, -a
        case "subtract":
            return (0, 0) if same else (a - d, b - c)
        case "absolute":
            return max(a, -b, 0), max(-a, b)
        case "multiply":
            low, high = _product((a, b), (c, d))
            return max(low, 0) if same else low, high
        case "fma":
            low, high = _product((a, b), args[1])
            return low + c, high + d
        case "divide" if c > 0 or d < 0:
            corners = [0.0 if math.isnan(x / y) else x / y for x in (a, b) for y in (c, d)]
            return min(corners), max(corners)
        case "power" if a >= 0:
            corners = [float(apply(op, x, y)) for x in (a, b) for y in (c, d)]
            return min(corners), max(corners)
        case "sin" | "cos":
            return -1, 1
        case "branch" | "where":
            taken = [args[1 if truth else 2] for truth in _truth(a, b)]
            return min(low for low, _ in taken), max(high for _, high in taken)
    return _logic(op, a, b, c, d)


def _logic(op: str, a: float, b: float, c: float, d: float) -> Bounds:
    (must, may), (other_must, other_may) = _truth(a, b), _truth(c, d)
    return {
        "lt": (b < c, a < d),
        "le": (b <= c, a <= d),
        "eq": (a == b == c == d, a <= d and c <= b),
        "truth": (must, may),
        "negation": (not may, not must),
        "both": (must and other_must, may and other_may),
        "either": (must or other_must, may or other_may),
    }.get(op, ANY)


def _truth(low: float, high: float) -> tuple[bool, bool]:
    """Whether it must be true, and whether it may."""
    return low > 0 or high < 0, low != 0 or high != 0


def _product(first: Bounds, second: Bounds) -> Bounds:
    corners = [x * y if x and y else 0.0 for x in first for y in second]
    return min(corners), max(corners)


def can_jump(root: Node) -> bool:
    """Whether `root` may be constant over most samples and yet not over all."""
    for node in order([root], lambda node: node.random):
        if node.op == "draw":
            law = node.attr[0].law
            low, high = interval(node, [])
            if law.size is None and not law.continuous and low < high:
                return True
        elif node.op in _SWITCHES:
            return True
    return False
