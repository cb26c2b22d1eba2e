"""The random variables of a model: their names, their streams and their groups."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from ppl.compiler.arrays import Filled
from ppl.compiler.scope import Scope
from ppl.compiler.tracer import Tracer
from ppl.distributions import Law
from ppl.errors import ModelError, Span
from ppl.graph.model import Draw, Options, Variable
from ppl.graph.node import Node, Value, const
from ppl.syntax import tree

if TYPE_CHECKING:
    from ppl.compiler.expressions import Expressions


class Variables:
    """`anchor` tells the streams of one loop's locals from those of another's."""

    def __init__(
        self, tracer: Tracer, top_names: Collection[str], replaced: Collection[str]
    ) -> None:
        self.tracer, self.top_names, self.replaced = tracer, top_names, replaced
        self.all: list[Variable] = []
        self.draws: dict[Variable, Node] = {}
        self.anchor = ""
        self._inputs: dict[Variable, str] = {}
        self._coupled: dict[str, tuple[str, ...]] = {}
        self._names: Counter[str] = Counter()
        self._streams: Counter[str] = Counter()

    def new(
        self,
        name: str,
        local: bool,
        law: Law,
        span: Span,
        via: Options | None,
        firsts: tuple[int, ...] = (),
        written: str = "",
    ) -> Variable:
        word = name.partition("[")[0]
        stream = _numbered(self._streams, f"{self.anchor}/{name}" if local else name)
        # A local never takes the plain name from a variable that is visible outside its loop.
        name = _numbered(self._names, name, reserved=local and word in self.top_names)
        law = law.within(self.tracer.open)
        variable = Variable(name, stream, law, span, via, self.tracer.open, firsts, written)
        self.all.append(variable)
        self._inputs[variable] = name if local else word
        if law.size is None:
            self.draws[variable] = self.draw(variable)
        return variable

    def draw(self, variable: Variable, component: Value = None) -> Node:
        passes = [loop.counter for loop in variable.loops]
        with self.tracer.at(variable.span):
            return self.tracer.mark(Draw(variable, passes, variable.law.operands, component).node())

    def join(self, copula: Variable, members: Sequence[Variable]) -> None:
        """Makes one group of a coupled set, and of every group that it touches."""
        names = tuple(dict.fromkeys(name for member in members for name in self._group(member)))
        self._coupled |= dict.fromkeys(names, names)
        self._inputs[copula] = names[0] if names else copula.name

    def _group(self, variable: Variable) -> tuple[str, ...]:
        name = self._inputs[variable]
        return self._coupled.get(name, (name,))

    def groups(self) -> dict[Variable, str]:
        return {variable: ", ".join(self._group(variable)) for variable in self.all}

    def written(
        self, expressions: Expressions, node: tree.Expression, scope: Scope
    ) -> tuple[str, list[Variable]]:
        """The name and the variables meant by the left of a proposal: `z`, `z[i]` or `s[0]`."""
        head = node.head if isinstance(node, tree.Index) else node
        hint = "name a variable or an array that is drawn with `~`"
        if isinstance(head, tree.Tuple):
            head = tree.Name(head.span, ", ".join(item.span.text for item in head.items))
        if not isinstance(head, tree.Name):
            raise ModelError("a proposal is for one variable", node.span, hint)
        value = expressions.names.own(head, scope)
        values = [value]
        if isinstance(value, Filled):
            values = [*value.singles.values(), *(run.element for run in value.runs)]
        if isinstance(node, tree.Index) and not _is_placeholder(node.items[0], scope):
            values = [expressions.value(node, scope)]
            if _drawn(values) and _drawn(values)[0].loops:
                hint = f"write `{head.text}[i] ~ ...`, where the parameters may depend on `i`"
                raise ModelError("a proposal cannot single out one pass of a loop", node.span, hint)
        found = _drawn(values) or [v for v in self.all if v.name.partition("#")[0] == head.text]
        if not found and head.text in self.replaced:
            return head.text, []  # A scenario has fixed it.
        if not found and value is None:
            raise expressions.names.unknown_value(head, scope)
        if not found:
            raise ModelError(f"`{head.text}` is not drawn with `~`", node.span, hint)
        return head.text, found


def proposal_names(node: tree.Expression, variable: Variable, scope: Scope) -> dict[str, Node]:
    """In the proposal `z[i] ~ ...`, the meaning of `i` for one of the array's variables."""
    match node:
        case tree.Index(_, tree.Name() as head, [tree.Name() as index]):
            array = scope.find(head.text)
            if isinstance(array, Filled) and _is_placeholder(index, scope):
                elements = [(run.index, run.element) for run in array.runs]
                elements += [(const(k), value) for k, value in array.singles.items()]
                for k, value in elements:
                    # Where a scenario redraws some elements, the value chooses between two draws.
                    sides = value.args if value is not None and value.op == "where" else [value]
                    if variable in _drawn(sides):
                        return {index.text: k}
    return {}


def _is_placeholder(index: tree.Expression, scope: Scope) -> bool:
    return isinstance(index, tree.Name) and scope.find(index.text) is None


def _drawn(values: Sequence[object]) -> list[Variable]:
    draws = [value for value in values if isinstance(value, Node) and value.op == "draw"]
    return list(dict.fromkeys(draw.attr[0] for draw in draws))


def _numbered(taken: Counter[str], name: str, reserved: bool = False) -> str:
    """`z`, then `z#2`, and so on. A `reserved` request is never given the plain name."""
    if not reserved and not taken[name]:
        taken[name] = 1
        return name
    taken[name + "#"] += 1
    return f"{name}#{taken[name + '#'] + 1}"
