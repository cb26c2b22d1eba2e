"""Replacing each `draw` node by the formula of its sampler."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ppl.distributions import Law
from ppl.errors import ModelError
from ppl.graph.model import Draw, Variable
from ppl.graph.node import Node, Value, apply, as_node, astype, make
from ppl.graph.ops import F64
from ppl.graph.point import LEAST_UNIFORM, Point
from ppl.graph.walk import order, rewrite, substitute
from ppl.planner.address import Address, Points, independent
from ppl.planner.choice import Choice, NoSamplerError, ask, choose
from ppl.planner.context import Context
from ppl.planner.offers import Decline, Guarantee, Offer
from ppl.planner.registry import PluginError, Registry, blamed_on


def attempts(draw: Node) -> Node:
    """How many attempts the sampler of `draw` made: 0 if it never retries."""
    return make("attempts", [draw])


@dataclass
class Plan:
    """Each variable's sampler, given what the methods ask for. `laws` replace variables' own.

    The `uneven` streams are the base scenario's, so that all scenarios have the same numbers.
    """

    registry: Registry
    requires: Guarantee = Guarantee.NONE
    prefers: Guarantee = Guarantee.NONE
    premium: float = math.inf
    wanted_by: str = "the method"
    laws: Mapping[Variable, Law] = field(default_factory=dict)
    obeys_via: bool = True
    uneven: frozenset[str] = frozenset()
    choices: dict[Variable, Choice] = field(default_factory=dict)

    def lower(
        self,
        roots: Sequence[Node],
        points: Points = independent,
        copy: Callable[[Variable], Value] = lambda _: 0,
        copies: int = 1,
    ) -> list[Node]:
        """`roots`, from `points`, with each variable drawn as in one `copy` of the model."""
        proposed = [operand for law in self.laws.values() for operand in law.operands]
        return _Lowering(self, points, copy, copies).run(roots, proposed)

    def choice(self, variable: Variable, coupled: bool = False) -> Choice:
        if variable not in self.choices:
            self.choices[variable] = self._choose(variable, coupled)
        return self.choices[variable]

    def _choose(self, variable: Variable, coupled: bool) -> Choice:
        law = self.laws.get(variable, variable.law)
        via = None if variable in self.laws else variable.via
        if coupled:
            try:
                return choose(self.registry, law, via, Guarantee.INVERSION, wanted_by="a copula")
            except NoSamplerError:  # coupling is defined by the quantile, with or without a plugin
                return Choice(_QUANTILE, _by_quantile(law))
        wishes = self.requires, self.prefers, self.premium, self.wanted_by
        if via and not self.obeys_via:
            try:
                return choose(self.registry, law, None, *wishes)
            except ModelError:
                pass
        return choose(self.registry, law, via, *wishes)

    def offer(self, draw: Draw) -> tuple[str, Offer]:
        """The chosen sampler's offer for the law as it is in this draw."""
        variable = draw.variable
        choice = self.choice(variable, draw.source is not None)
        if not draw.operands:
            return choice.name, choice.offer
        law = self.laws.get(variable, variable.law).with_operands(draw.operands)
        if choice.name == _QUANTILE:
            return choice.name, _by_quantile(law)
        via = variable.via
        forced = via and variable not in self.laws and via.name.casefold() == choice.name.casefold()
        offer = ask(self.registry, choice.name, law, via if forced else None)
        if isinstance(offer, Decline):  # an index turned a random parameter into a constant
            other = choose(self.registry, law, requires=choice.offer.guarantees)
            return other.name, other.offer
        return choice.name, offer


_QUANTILE = "quantile"


def _by_quantile(law: Law) -> Offer:
    return Offer(lambda context: law.quantile(context.uniform()), 0, Guarantee.INVERSION)


class _Lowering:
    def __init__(
        self, plan: Plan, points: Points, copy: Callable[[Variable], Value], copies: int
    ) -> None:
        self.plan, self.points, self.copy, self.copies = plan, points, copy, copies
        self.traced: dict[tuple[object, ...], tuple[str, Any]] = {}
        self.attempts: dict[int, Node] = {}
        self.lowered: dict[int, Node] = {}
        self.ordinary = not plan.laws

    def run(self, roots: Sequence[Node], proposed: Sequence[Node]) -> list[Node]:
        # A proposal's parameters depend on earlier variables only, so text order resolves them.
        for operand in sorted(proposed, key=_last_variable):
            (self.lowered[operand.id],) = rewrite([operand], self.rule)
        return rewrite(roots, self.rule)

    def rule(self, node: Node, args: list[Node]) -> Value:
        if node.op == "attempts":
            return self.attempts.get(args[0].id, 0.0)
        if node.op != "draw":
            return None
        draw = Draw.of(node, args)
        try:
            return self.draw(draw)
        except ModelError as error:
            raise error.at(draw.variable.span) from error.__cause__

    def draw(self, draw: Draw) -> Node:
        variable = draw.variable
        if variable in self.plan.laws:
            draw = draw._replace(operands=self.operands_of_proposal(draw))
        parts = [*draw.passes, *draw.operands, *([] if draw.source is None else [draw.source])]
        identity = (variable, *(part.id for part in parts))
        if identity not in self.traced:  # a joint law is traced once for all its components
            name, offer = self.plan.offer(draw)
            context = self.context(draw)
            self.traced[identity] = name, context.run(name, offer)
            if context.attempts and isinstance(value := self.traced[identity][1], Node):
                self.attempts[value.id] = context.attempts[0]
        name, traced = self.traced[identity]
        value = _component(name, traced, draw.component)
        if draw.source is None:
            return value
        point = Point.unpack(draw.source)  # A table would read some number at an undefined one.
        x = point.u if point.known_z is None else point.known_z
        return as_node(apply("where", x != x, x, value))

    def operands_of_proposal(self, draw: Draw) -> list[Node]:
        variable = draw.variable
        operands = self.plan.laws[variable].operands
        if any(operand.id not in self.lowered for operand in operands):
            raise ModelError(f"the proposal for `{variable.name}` depends on a later variable")
        passes = {loop.counter.id: p for loop, p in zip(variable.loops, draw.passes, strict=True)}
        return substitute([self.lowered[x.id] for x in operands], passes, lambda x: bool(x.loops))

    def context(self, draw: Draw) -> Context:
        extents = tuple(loop.most_passes for loop in draw.variable.loops)
        stream, copy = draw.variable.stream, self.copy(draw.variable)
        passes, uneven = tuple(draw.passes), stream in self.plan.uneven
        address = Address(stream, (), passes, extents, copy=copy, copies=self.copies, uneven=uneven)
        points = self.point if draw.source is None else lambda _: self.coupled(draw.source)
        return Context(self.plan.registry, points, address, self.plan.requires)

    def point(self, address: Address) -> Point:
        point = self.points(address)
        self.ordinary &= point.least >= LEAST_UNIFORM
        return point

    def coupled(self, source: Node) -> Point:
        """A copula's point needs no code for far tails, unless its own uniforms can reach them."""
        point = Point.unpack(source)
        return point.ordinary() if self.ordinary else point


def _last_variable(node: Node) -> int:
    return max((n.attr[0].span.start for n in order([node]) if n.op == "draw"), default=0)


def _component(name: str, traced: Any, position: Value) -> Node:
    """One number from what a sampler's `draw` returned."""
    with blamed_on(name):
        value = traced if position is None else traced(position)
    if isinstance(value, Point) and position is not None:
        value = value.packed
    if not isinstance(value, Node | int | float) and getattr(value, "shape", None) != ():
        raise PluginError.of(name, f"drew a {type(value).__name__}, where one number was expected")
    return as_node(astype(as_node(value), F64))


def trace(
    registry: Registry, law: Law, name: str, points: Points | None = None, via: Any = None
) -> Node | list[Node]:
    """One law through one sampler, outside any model: a node, or one for each component."""
    offer = ask(registry, name, law, via)
    if isinstance(offer, Decline):
        raise ModelError(f"`{name}` cannot draw {law}: {offer.reason}")
    traced = Context(registry, points or independent, Address("")).run(name, offer)
    if law.size is None:
        return _component(name, traced, None)
    return [_component(name, traced, as_node(position)) for position in range(law.size)]
