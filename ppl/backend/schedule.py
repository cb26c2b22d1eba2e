"""Where and in what order nodes are computed. Both backends follow this one plan."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ppl.errors import Span
from ppl.graph.loops import Slot
from ppl.graph.node import Node, Value, as_node, number
from ppl.graph.ops import OPS
from ppl.graph.walk import rewrite

# In additions, for the operations that have no row in the table. The rest are free.
_COSTS = {"random_bits": 4, "load": 4, "input": 1, "sort": 200, "opaque": 200, "generated": 200}


class State(NamedTuple):
    dtype: str
    initial: Node
    next: Node


@dataclass(frozen=True, eq=False)
class Scope:
    """The `steps` of a sample, or of one pass, in order. `captured` nodes come from outside it."""

    steps: list[Step]
    captured: list[Node]

    @property
    def cost(self) -> float:
        """The work of one sample in these steps, apart from the passes of inner loops."""
        return 1 + sum(cost(step) for step in self.steps if isinstance(step, Node))

    def nodes(self) -> Iterator[Node]:
        """Every node computed here, or in a loop within."""
        for step in self.steps:
            yield from [step] if isinstance(step, Node) else step.body.nodes()


@dataclass(frozen=True, eq=False)
class Repeat:
    """One execution of a loop, which gives the final states to each of its `folds`."""

    folds: Sequence[Node]
    count: Node
    until: Node
    states: dict[Slot, State]
    body: Scope
    span: Span | None

    @property
    def is_counted(self) -> bool:
        """Whether nothing but the count can end it."""
        return number(self.until) == 0

    @property
    def counter(self) -> Slot:
        return Slot(self.folds[0].attr.loop, 0)

    @property
    def args(self) -> list[Node]:
        """What must be known before the first pass."""
        return [self.count, *(state.initial for state in self.states.values()), *self.body.captured]


Step: TypeAlias = Node | Repeat


def cost(node: Node) -> float:
    """A node that is the same in every lane is computed once for them all, and counts as free."""
    if node.op == "opaque":
        return float(getattr(node.attr, "ppl_cost", _COSTS["opaque"]))
    return node.varying * (OPS[node.op].cost if node.op in OPS else _COSTS.get(node.op, 0))


def expand(roots: Sequence[Node], but: Collection[str] = ()) -> list[Node]:
    """`roots` with each composite operation, `but` some, replaced by its formula."""
    plain: set[int] = set()

    def rule(node: Node, args: list[Node]) -> Value:
        plain.update(arg.id for arg in args)
        if node.op not in OPS or not OPS[node.op].composite or node.op in but:
            return None
        extra = () if node.attr is None else (node.attr,)
        traced = as_node(OPS[node.op].function(*args, *extra), node.dtype)
        return rewrite([traced], rule, lambda part: part.id not in plain)[0]

    return rewrite(roots, rule)


def schedule(roots: Sequence[Node]) -> Scope:
    """Puts each node in the outermost scope where its loops are open, and fuses folds."""
    return _Scheduler().scope(roots, None)


def _states(fold: Node) -> dict[Slot, State]:
    parts = zip(fold.attr.states, fold.args[2::2], fold.args[3::2], strict=True)
    return {slot: State(dtype, initial, next) for (slot, dtype), initial, next in parts}


def _shape(fold: Node) -> Hashable:
    return fold.attr.loop, fold.args[0].id, fold.args[1].id


class _Scheduler:
    def __init__(self) -> None:
        self._repeats: dict[tuple[int, ...], Repeat] = {}

    def scope(self, roots: Sequence[Node], loop: int | None) -> Scope:
        scope = self._ordered(roots, loop, {})
        shapes = Counter(_shape(step.folds[0]) for step in scope.steps if isinstance(step, Repeat))
        if max(shapes.values(), default=0) < 2:
            return scope
        groups = [group for folds in _independent(scope, shapes) for group in _agreeing(folds)]
        return self._ordered(roots, loop, {fold.id: group for group in groups for fold in group})

    def _ordered(
        self, roots: Sequence[Node], loop: int | None, fused: dict[int, tuple[Node, ...]]
    ) -> Scope:
        """Depth first, which keeps few values alive at once."""
        scope = Scope([], [])
        seen: set[int] = set()
        stack: list[tuple[Step, bool]] = [(root, False) for root in reversed(roots)]
        while stack:
            step, ready = stack.pop()
            if ready or isinstance(step, Repeat):
                scope.steps.append(step)
            elif step.id not in seen:
                seen.add(step.id)
                if loop is not None and loop not in step.loops:
                    scope.captured.append(step)
                    continue
                if step.op == "fold":
                    step = self._repeat(fused.get(step.id, (step,)))
                    seen.update(fold.id for fold in step.folds)
                stack.append((step, True))
                stack += [(arg, False) for arg in step.args[::-1] if arg.id not in seen]
        return scope

    def _repeat(self, folds: tuple[Node, ...]) -> Repeat:
        key = tuple(fold.id for fold in folds)
        if key not in self._repeats:
            count, until = folds[0].args[:2]
            states = {slot: state for fold in folds for slot, state in _states(fold).items()}
            roots = [*(state.next for state in states.values()), until]
            body = self.scope(roots, folds[0].attr.loop)
            self._repeats[key] = Repeat(folds, count, until, states, body, folds[0].attr.span)
        return self._repeats[key]


def _independent(scope: Scope, shapes: Counter[Hashable]) -> Iterator[list[Node]]:
    """Folds of one shape that need nothing from each other.

    This is a topological sort that holds a fold back for as long as others of its shape may join.
    """
    users: dict[int, list[Node]] = defaultdict(list)
    waiting: dict[int, int] = {}
    free: list[Node] = []
    for step in scope.steps:
        node = step if isinstance(step, Node) else step.folds[0]
        needs = {arg.id for arg in step.args if arg.id in waiting}
        waiting[node.id] = len(needs)
        for need in needs:
            users[need].append(node)
        if not needs:
            free.append(node)
    held: dict[Hashable, list[Node]] = defaultdict(list)
    whole: list[Hashable] = []
    while free or held:
        if not free:
            shape = whole.pop() if whole else next(iter(held))
            done = held.pop(shape)
            shapes[shape] -= len(done)
            yield done
        elif (node := free.pop()).op == "fold":
            shape, done = _shape(node), []
            held[shape].append(node)
            if len(held[shape]) == shapes[shape]:
                whole.append(shape)
        else:
            done = [node]
        for user in (user for node in done for user in users[node.id]):
            waiting[user.id] -= 1
            if not waiting[user.id]:
                free.append(user)


def _agreeing(folds: list[Node]) -> list[tuple[Node, ...]]:
    """Groups in which no state has two definitions."""
    groups: list[tuple[list[Node], dict[Slot, tuple[int, int]]]] = []
    for fold in folds:
        own = {slot: (state.initial.id, state.next.id) for slot, state in _states(fold).items()}
        for members, defined in groups:
            if all(defined.get(slot, parts) == parts for slot, parts in own.items()):
                members.append(fold)
                defined.update(own)
                break
        else:
            groups.append(([fold], own))
    return [tuple(members) for members, _ in groups]
