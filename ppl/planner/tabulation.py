"""Replacing a costly function of one uniform by a table: a quantile, and what the model does to it.

`exp(drift + vol * z)` then costs one look-up, as `z` alone does. Only monotone functions qualify,
since nothing can hide between the points at which those are checked.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ppl.backend import interpreted
from ppl.backend.schedule import cost
from ppl.distributions.numerics.spline import fit_spline
from ppl.graph.lanes import given
from ppl.graph.lookups import Spline
from ppl.graph.loops import is_optional
from ppl.graph.node import Node, number
from ppl.graph.ops import OPS
from ppl.graph.walk import order, substitute

# With constants for their other arguments, all of these are monotone on each side of zero.
_CHEAP = {"monotone", "add", "subtract", "multiply", "negative", "minimum", "maximum"}
_MONOTONE = _CHEAP | {"divide", "power", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10"}
_MONOTONE |= {"sinh", "tanh", "arctan", "ndtr"}
_UNFIT = {"fold", "inverted", "opaque", "generated"}

_LOOKING_UP = OPS["spline"].cost
_CROWDING = 1.0
"""What each table adds to the cost of the next one's look-ups, as they outgrow the cache."""

_LEAST_SHARE = 0.01
"""Of a sample's work, which a table must save to be worth building."""

_MOST_AT_ONCE = 12


class _Option(NamedTuple):
    """`node` is a function of the uniform `u`: a monotone one, if `signed` each keep one sign."""

    node: Node
    u: Node
    signed: tuple[Node, ...] = ()


@dataclass(frozen=True)
class _Formula:
    """What the options of draws with the same law have in common, and one of those options."""

    shape: tuple[Hashable, ...]
    option: _Option = field(compare=False)
    cost: float = field(compare=False)

    @classmethod
    def of(cls, option: _Option) -> _Formula:
        parts = order([option.node], lambda node: node is not option.u)
        place = {part.id: k for k, part in enumerate(parts)}
        shape = tuple((n.op, n.attr, *[place.get(arg.id) for arg in n.args]) for n in parts)
        unfit = any(part.op in _UNFIT for part in parts)
        return cls(shape, option, 0 if unfit else sum(map(cost, parts)))


def tabulated(roots: Sequence[Node]) -> list[Node]:
    """`roots`, with tables where they pay. Each draw tries for the most that it can, then less."""
    nodes = order(roots)
    passes = {node.attr.loop: _passes(node) for node in nodes if node.op == "fold"}

    def weight(node: Node) -> float:
        return math.prod(passes[loop] for loop in node.loops)

    least = _LEAST_SHARE * sum(cost(node) * weight(node) for node in nodes)
    waiting = _draws(nodes, roots)
    splines: dict[_Formula, Spline | None] = {}
    replacements: dict[int, Node] = {}
    while waiting:
        groups = defaultdict(list)
        savings, uses = defaultdict[_Formula, float](float), defaultdict[_Formula, float](float)
        for option, *others in waiting:
            formula, instead = _Formula.of(option), _Formula.of(others[-1]).cost if others else 0
            groups[formula].append((option, others))
            # What is within it could be one table, shared by many draws.
            savings[formula] += (formula.cost - max(instead, _LOOKING_UP)) * weight(option.node)
            uses[formula] += weight(option.node)
        for formula in sorted(groups, key=lambda formula: -savings[formula])[:_MOST_AT_ONCE]:
            crowding = _CROWDING * sum(map(bool, splines.values())) * uses[formula]
            if savings[formula] - crowding > least:
                splines[formula] = _spline(formula)
        waiting = []
        for formula, members in groups.items():
            if spline := splines.get(formula):
                replacements.update((o.node.id, spline(o.u.args[0])) for o, _ in members)
            else:
                waiting += [others for _, others in members if others]
    return substitute(roots, replacements) if replacements else list(roots)


@functools.lru_cache(maxsize=32)
def _spline(formula: _Formula) -> Spline | None:
    node, u, signed = formula.option
    function = interpreted(substitute([node, *signed], {u.id: given(0)}))

    def exact(points: np.ndarray) -> np.ndarray:
        columns = function(points)
        turns = any(values.min() < 0 < values.max() for values in columns[1:])
        return np.asarray(points * np.nan if turns else columns[0])

    return fit_spline(exact)


def _passes(fold: Node) -> float:
    """A guess, unless the count is constant. A formula's own loops are retries or rare cases."""
    count, until = fold.args[:2]
    if not fold.attr.span and (is_optional(count) or number(until) != 0):
        return 0 if number(until) == 0 else 2
    return min(number(count) or 32, math.inf if number(until) == 0 else 32)


def _draws(nodes: Sequence[Node], roots: Sequence[Node]) -> list[list[_Option]]:
    """The options of each `monotone` node that is not just a part of another."""
    users: dict[int, dict[int, Node | None]] = defaultdict(dict)
    for node in nodes:
        for arg in node.args:
            users[arg.id][node.id] = node
    for root in roots:
        users[root.id][-1] = None
    outside = order(roots, lambda node: node.op != "monotone")
    reached = [*roots, *(arg for node in outside for arg in node.args)]
    marked = {node.id: node for node in reached if node.op == "monotone"}
    return [list(_options(node, users)) for node in marked.values()]


def _options(marked: Node, users: Mapping[int, Mapping[int, Node | None]]) -> Iterator[_Option]:
    """From the last step that nothing else reads the draw before, back to the first.

    Cheap steps at the end stay outside a table, so that they keep their digits and it is shared.
    """
    u, chain = marked.args[1], [marked]
    while len(users[chain[-1].id]) == 1:
        (user,) = users[chain[-1].id].values()
        if user is None or _operand(user) is not chain[-1]:
            break
        chain.append(user)
    while len(chain) > 1:
        if not _is_cheap(chain[-1]):
            signed = (before for before, step in itertools.pairwise(chain) if _can_turn(step))
            yield _Option(chain[-1], u, tuple(signed))
        chain.pop()
    parts = order([marked], lambda node: node is not u)
    cores = {core.id: core for core in (_core(n) for n in reversed(parts) if n.op == "monotone")}
    yield from (_Option(core, u) for core in cores.values())


def _core(node: Node) -> Node:
    while _is_cheap(node) and not _can_turn(node) and (operand := _operand(node)) is not None:
        node = operand
    return node


def _operand(step: Node) -> Node | None:
    """The one argument of a monotone step that is not a constant."""
    args = step.args[:1] if step.op == "monotone" else step.args
    others = {arg.id: arg for arg in args if arg.op != "const"}
    return others.popitem()[1] if step.op in _MONOTONE and len(others) == 1 else None


def _can_turn(step: Node) -> bool:
    """Whether it is a power of its operand, such as a square or a reciprocal."""
    if step.op in ("power", "divide"):
        return step.args[step.op == "divide"].op != "const"
    return step.op == "multiply" and step.args[0] is step.args[1]


def _is_cheap(step: Node) -> bool:
    return step.op in _CHEAP or (step.op == "divide" and not _can_turn(step))
