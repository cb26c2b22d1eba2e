"""`couple`: gives variables a copula's points in place of their own uniforms.

That changes earlier uses too, so it is done last, by rewriting the draws in the finished graph.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppl.compiler import laws
from ppl.compiler.arrays import Array, Filled, is_pointwise
from ppl.compiler.expressions import Expressions
from ppl.compiler.indices import all_of, select, shift
from ppl.compiler.limits import MAX_COUPLED
from ppl.compiler.scope import Scope
from ppl.compiler.tracer import show
from ppl.compiler.variables import Variables
from ppl.distributions import Law
from ppl.errors import ModelError, Span, did_you_mean
from ppl.graph.model import Draw, Variable
from ppl.graph.node import Node, Value, as_node, number
from ppl.graph.walk import order
from ppl.syntax import tree
from ppl.syntax.tokens import one_line


class Member(NamedTuple):
    """Consecutive passes of a draw, one for each name. `starts` gives each draw's first pass.

    A scenario leaves no draw if it fixes the variable, and two if it redraws only some elements.
    """

    names: list[str]
    span: Span
    starts: dict[Node, Sequence[Node]]


class Link(NamedTuple):
    """The passes of a variable that a copula covers: `extents[k]` of them from `offsets[k]`."""

    copula: Variable
    component: int
    offsets: list[float]
    extents: list[Value]


class Couples:
    """`originals` gives the values behind one that a scenario or a setting put in."""

    def __init__(
        self, expressions: Expressions, variables: Variables, originals: dict[Node, list[Node]]
    ) -> None:
        self.expressions, self.variables, self.originals = expressions, variables, originals
        self.tracer = expressions.tracer
        self._links: dict[Variable, list[Link]] = defaultdict(list)
        self._new: dict[Node, Node] = {}
        self._underway: set[Variable] = set()

    def add(self, statement: tree.Couple, scope: Scope) -> None:
        members = [member for node in statement.members for member in self._members(node, scope)]
        names = [name for member in members for name in member.names]
        if not 2 <= len(names) <= MAX_COUPLED:
            hint = "list the variables, or name one array of them"
            message = f"`couple` joins from 2 to {MAX_COUPLED:,} variables, not {len(names):,}"
            raise ModelError(message, hint=hint)
        law = self._law(statement.copula, names, scope)
        _refuse_dependence(members, law.operands, statement.copula.span)
        label = ", ".join(one_line(node.span) for node in statement.members)
        copula = self.variables.new(f"copula of {label}", False, law, statement.span, None)
        component = 0
        for member in members:
            for draw in member.starts:
                self._link(copula, component, member, draw)
            component += len(member.names)
        self.variables.join(copula, [draw.attr[0] for member in members for draw in member.starts])

    def _law(self, node: tree.Expression, names: list[str], scope: Scope) -> Law:
        known = self.expressions.names
        head = node.head if isinstance(node, tree.Call) else node
        word = head.text if isinstance(head, tree.Name) else ""
        family = known.family(word)
        if not (family and family.kind == "copula" and isinstance(node, tree.Call)):
            copulas = [name for name, other in known.families.items() if other.kind == "copula"]
            stems = [name.removesuffix("Copula") for name in copulas]
            near = None if family else did_you_mean(word.removesuffix("Copula"), stems)
            hint = near and near.replace("`?", "Copula`?")
            raise ModelError("expected a copula", node.span, hint or "write `GaussianCopula(0.5)`")
        with self.tracer.at(node.span):
            args, kwargs = laws.arguments(self.expressions, node.items, scope)
            law = family.bind(args, kwargs, len(names), names=names)
        for operand in law.operands:
            if not is_pointwise(order([operand], lambda part: bool(part.loops))):
                hint = "use a constant, data, or a formula of the same pass"
                message = "a copula's parameter cannot come from a recurrence or an inner loop"
                raise ModelError(message, node.span, hint)
        return law

    def _members(self, node: tree.Expression, scope: Scope) -> Iterator[Member]:
        expressions, text = self.expressions, one_line(node.span)
        if isinstance(node, tree.List):
            for item in node.items:
                yield from self._members(item, scope)
            return
        value = expressions.value(node, scope)
        head = expressions.value(node.head, scope) if isinstance(node, tree.Index) else None
        with self.tracer.at(node.span):
            if isinstance(head, Filled) and isinstance(node, tree.Index):
                item = node.items[0]
                if isinstance(item, tree.Range):
                    yield from self._elements(head, *expressions.range(item, scope))
                else:
                    yield self._element(head, expressions.whole(item, scope, "an index"), [text])
            elif isinstance(value, Filled):
                yield from self._elements(value, value.first, value.last)
            elif isinstance(value, Array):
                for k, item in enumerate(value.items(), 1):
                    yield self._member(item, [f"{text}[{k}]"])
            else:
                yield self._member(value, [text])

    def _elements(self, array: Filled, first: Node, last: Node) -> Iterator[Member]:
        index, end = number(first), number(last)
        if index is None or end is None or end - index >= MAX_COUPLED:
            hint = f"fill it with a loop of constant bounds and at most {MAX_COUPLED:,} passes"
            raise ModelError(f"{array.name} is too long to couple, or of random length", hint=hint)
        while index <= end:
            run = array.run_with(as_node(index))
            last_of_run = number(run.first + run.length - 1) if run and run.step == 1 else None
            stop = min(end, last_of_run or index)
            names = [f"{array.word}[{show(k)}]" for k in np.arange(index, stop + 1)]
            yield self._element(array, as_node(index), names)
            index = stop + 1

    def _element(self, array: Filled, index: Node, names: list[str]) -> Member:
        if (run := array.run_with(index)) is None:
            if number(index) in array.singles or index.op == "const":
                return self._member(self.tracer.needed(array.at(index)), names)
            hint = "use a constant index, or the loop's own index, within the array's range"
            raise ModelError(f"cannot tell which element `{names[0]}` is", hint=hint)
        member = self._member(run.element, names)
        if len(names) > 1 and any(
            not start or start[-1] is not run.loop.counter for start in member.starts.values()
        ):
            raise _not_drawn(names[0])
        starts: dict[Node, Sequence[Node]] = {
            draw: [run.at_pass(part, run.position(index)) for part in start]
            for draw, start in member.starts.items()
        }
        return member._replace(starts=starts)

    def _member(self, value: object, names: list[str]) -> Member:
        starts = {draw: Draw.of(draw).passes for draw in self._draws(value, names[0])}
        return Member(names, self.tracer.span, starts)

    def _draws(self, value: object, name: str) -> list[Node]:
        if isinstance(value, Node) and value.op != "draw" and value in self.originals:
            return [draw for other in self.originals[value] for draw in self._draws(other, name)]
        if not (isinstance(value, Node) and value.op == "draw"):
            raise _not_drawn(name)
        if value.attr[0].law.size is not None:
            hint = "draw each component from its own family, then couple them all"
            raise ModelError(f"`{name}` is part of a joint draw already", hint=hint)
        return [value]

    def _link(self, copula: Variable, component: int, member: Member, draw: Node) -> None:
        name, depth, variable = member.names[0], len(copula.loops), draw.attr[0]
        counters: list[Value] = [loop.counter for loop in copula.loops]
        counters += [0] * (len(member.starts[draw]) - depth)
        pairs = zip(member.starts[draw], counters, strict=False)
        offsets = [self.tracer.indices.difference(start, counter) for start, counter in pairs]
        if len(offsets) < depth or None in offsets:
            hint = "in a loop, couple that pass's own variables; couple the others outside it"
            raise ModelError(f"`{name}` could be coupled more than once", member.span, hint)
        extents: list[Value] = [loop.count for loop in copula.loops] + [1] * (len(offsets) - depth)
        if len(member.names) > 1:
            extents[-1] = len(member.names)
        link = Link(copula, component, [offset or 0 for offset in offsets], extents)
        if len(offsets) == depth > 0 and len(member.names) > 1:
            raise ModelError(f"`{name}` would be coupled in every pass", member.span, "move it out")
        for other in self._links[variable]:
            if _overlap(link, other):
                hint = "list all the dependent variables in one `couple`, with a matrix if need be"
                message = f"`{name}` is already coupled, on line {other.copula.span.line}"
                raise ModelError(message, member.span, hint)
        self._links[variable].append(link)

    def applied(self, root: Node) -> Node:
        """`root` with every coupled draw under it rewritten."""
        if not self._links:
            return root
        for node in order([root], lambda node: node not in self._new):
            if node in self._new:
                continue
            new = self.tracer.moved(node, [self._new[arg] for arg in node.args])
            if node.op == "draw" and node.attr[0] in self._links:
                with self.tracer.at(node.attr[0].span):
                    new = self.tracer.mark(self._coupled(Draw.of(new), new))
            self._new[node] = self._new[new] = new
        return self._new[root]

    def _coupled(self, draw: Draw, alone: Node) -> Node:
        indices = self.tracer.indices
        covered, source = as_node(False), None
        links = self._links[draw.variable]
        for link in links:
            places = [
                shift(p, -offset) for p, offset in zip(draw.passes, link.offsets, strict=True)
            ]
            inside = all_of(
                *(
                    as_node(True)
                    if offset == 0 and as_node(extent) is loop.count
                    else indices.inside(place, self.applied(as_node(extent)))
                    for place, offset, extent, loop in zip(
                        places, link.offsets, link.extents, draw.variable.loops, strict=True
                    )
                )
            )
            if number(inside) != 0:
                point = self._point(link, places)
                source = point if source is None else select(inside, point, source)
                covered = as_node(True) if number(inside) else covered | inside
        if source is None:
            return alone
        coupled = draw._replace(source=source).node()
        return coupled if _complete(links, draw.variable) else select(covered, coupled, alone)

    def _point(self, link: Link, places: list[Node]) -> Node:
        copula, depth = link.copula, len(link.copula.loops)
        if copula in self._underway:
            hint = "a copula's parameters cannot depend on what it couples"
            raise ModelError("this copula depends on itself, through another", copula.span, hint)
        self._underway.add(copula)
        operands = [self.applied(self._in_passes(x, copula, places)) for x in copula.law.operands]
        self._underway.remove(copula)
        component = shift(places[-1], link.component) if len(places) > depth else link.component
        with self.tracer.at(copula.span):
            return self.tracer.mark(Draw(copula, places[:depth], operands, component).node())

    def _in_passes(self, operand: Node, copula: Variable, places: list[Node]) -> Node:
        new = {loop.counter: place for loop, place in zip(copula.loops, places, strict=False)}
        for node in order([operand], lambda node: bool(node.loops)):
            if node.args:
                new[node] = self.tracer.moved(node, [new.get(arg, arg) for arg in node.args])
        return new.get(operand, operand)


def _ends(link: Link) -> list[tuple[float, float]]:
    sizes = [number(extent) for extent in link.extents]
    pairs = zip(link.offsets, sizes, strict=True)
    return [(offset, math.inf if size is None else offset + size) for offset, size in pairs]


def _overlap(a: Link, b: Link) -> bool:
    return all(p[0] < q[1] and q[0] < p[1] for p, q in zip(_ends(a), _ends(b), strict=True))


def _complete(links: list[Link], variable: Variable) -> bool:
    """Whether the links, which do not overlap, leave no pass of the variable on its own."""
    counts = [loop.most_passes for loop in variable.loops]
    covered = sum(math.prod(high - low for low, high in _ends(link)) for link in links)
    return None not in counts and covered == math.prod(count or 0 for count in counts)


def _not_drawn(name: str) -> ModelError:
    hint = "couple the variables that it is computed from"
    return ModelError(f"`{name}` is not drawn with `~`, so it cannot be coupled", hint=hint)


def _refuse_dependence(members: list[Member], operands: Sequence[Node], span: Span) -> None:
    """A variable keeps its declared law only if that law is settled before the copula acts."""
    draws = {draw: member for member in members for draw in member.starts}
    parameters = [operand for draw in draws for operand in Draw.of(draw).operands]
    for roots, what in (operands, "the copula"), (parameters, "another coupled variable"):
        for node in order(roots):
            if node in draws:
                message = f"`{draws[node].names[0]}` is coupled, but {what} depends on it"
                hint = "couple the independent parts, and compute the rest from them with `=`"
                raise ModelError(message, span, hint)
