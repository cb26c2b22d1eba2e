"""Which steps only one side of a `where` needs, so that a vector can skip them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ppl.backend.schedule import Repeat, Step, cost
from ppl.graph.node import Node

_WORTH_A_BRANCH = 60
_DEEPEST = 8


@dataclass(eq=False)
class Region:
    """Steps in order. `sides[where.id, k]` holds those that only argument k of `where` needs."""

    parent: Region | None = None
    depth: int = 0
    cost: float = 0
    steps: list[Step] = field(default_factory=list)
    sides: dict[tuple[int, int], Region] = field(default_factory=dict)


def regions(steps: Sequence[Step], roots: Sequence[Node]) -> Region:
    """The steps as a tree of regions. Loops stay at the top, so `work` does not depend on it."""
    if not any(isinstance(step, Node) and step.op in ("where", "rarely") for step in steps):
        return Region(steps=list(steps))
    trial = _assign(steps, roots, None)
    costly: set[tuple[int, int]] = set()

    def weigh(region: Region) -> float:
        sides = {key: weigh(side) for key, side in region.sides.items()}
        costly.update(key for key, total in sides.items() if total >= _WORTH_A_BRANCH)
        return region.cost + sum(total for key, total in sides.items() if key not in costly)

    weigh(trial)
    return _assign(steps, roots, costly)


def _assign(
    steps: Sequence[Step], roots: Sequence[Node], only: set[tuple[int, int]] | None
) -> Region:
    """Gives each step the smallest region that holds all its uses."""
    top = Region()
    home = {root.id: top for root in roots}
    for step in reversed(steps):
        if isinstance(step, Repeat):
            top.steps.append(step)
            home.update((arg.id, top) for arg in step.args)
            continue
        region = home.get(step.id, top)
        region.steps.append(step)
        region.cost += cost(step)
        for k, arg in enumerate(step.args):
            use, key = top if step.op == "partner" else region, (step.id, k)
            optional = k and region.depth < _DEEPEST and _can_skip(step, k)
            if (step.op, k) == ("rarely", 1) or (optional and (only is None or key in only)):
                use = region.sides[key] = Region(region, region.depth + 1)
            home[arg.id] = _common(home.get(arg.id, use), use)
    pending = [top]
    for region in pending:
        region.steps.reverse()
        pending.extend(region.sides.values())
    return top


def _can_skip(step: Node, side: int) -> bool:
    """What follows a check for NaN is needed nearly always."""
    if step.op != "where":
        return False
    test = step.args[0]
    return side == 1 or test.op != "not_equal" or test.args[0] is not test.args[1]


def _common(a: Region, b: Region) -> Region:
    while a is not b:
        a, b = (a, b) if a.depth >= b.depth else (b, a)
        assert a.parent is not None
        a = a.parent
    return a
