"""Which steps of a scope can be computed ahead, for its next several runs.

From a counter to a draw is one long chain, in which a processor mostly waits. So each link is a
loop of its own over a stock of vectors: for the next passes of a loop, or else the next samples.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ppl.backend.schedule import Repeat, Step, cost
from ppl.graph.lanes import SAMPLE
from ppl.graph.loops import Slot
from ppl.graph.node import Node, number
from ppl.graph.ops import OPS
from ppl.graph.walk import order

_STRIDES = {1: (0, 1), 2: (0, 1 << 32), 3: (1 << 40, 0)}
"""What a counter's halves gain with one more of an index, by its place among a node's arguments."""

_OF_BITS = "spline", "steps", "stairs", "choice"
_SIMPLE = {op for op, row in OPS.items() if row.cost <= 6 and op not in _OF_BITS} | {"take_lanes"}
_MOST_REPEATED = 50
"""The cost of the steps that lead to a stock, which the scope may have to take again itself."""


class Fill(NamedTuple):
    """A stocked node, and the steps `between` it and other stocks, or what the scope is given.

    `source` fills the stock of its argument, if nothing else reads that.
    """

    node: Node
    between: list[Node]
    source: Fill | None = None

    @property
    def reads(self) -> list[Node]:
        return [arg for part in (*self.between, self.node) for arg in part.args]


def is_stocked(step: Step) -> bool:
    """Whether a routine or a loop writes its values to memory, be it only one vector of them."""
    if isinstance(step, Repeat):
        return False
    if step.op == "random_bits":
        return step.args[4] is SAMPLE and not any(arg.varying for arg in step.args[:4])
    return step.op in (*_OF_BITS, "polynomial", "design_bits")


def plan(
    steps: Sequence[Step], sure: Sequence[Step], roots: Sequence[Node], counter: Slot | None
) -> tuple[list[Fill], list[Step]]:
    """The fills, in order, and the steps that are left. Only `sure` steps are outside branches."""
    fills = _fills(steps, sure, counter)
    spare = {part.id for fill in fills.values() for part in fill.between}
    needed, left = {root.id for root in roots}, []
    for step in reversed(steps):
        key = step.id if isinstance(step, Node) else None
        if key not in fills and (key in needed or key not in spare):
            left.append(step)
            needed.update(arg.id for arg in step.args)
    readers = Counter(arg.id for fill in fills.values() for arg in fill.reads)
    for fill in list(fills.values()):
        bits = fill.node.args[0]
        only = readers[bits.id] == 1 and bits.id not in needed
        if only and reads_bits(fill.node) and bits.id in fills:
            fills[fill.node.id] = fill._replace(source=fills.pop(bits.id))
    return list(fills.values()), left[::-1]


def reads_bits(node: Node) -> bool:
    """Whether it is a look-up that can take a stock of its bits as that lies."""
    bits = node.args[0]
    ready = bits.op == "design_bits" or (bits.op == "random_bits" and bits.attr != "paired")
    return ready and node.op in _OF_BITS


def _fills(steps: Sequence[Step], sure: Sequence[Step], counter: Slot | None) -> dict[int, Fill]:
    unstocked, fills = {step.id for step in steps if isinstance(step, Node)}, {}
    for node in (step for step in sure if isinstance(step, Node) and is_stocked(step)):
        fill = Fill(node, order(node.args, lambda part: part.id in unstocked))
        if (
            node.varying
            and (node.op != "random_bits" or stride(node, counter, 0))
            and all(part.op in _SIMPLE for part in fill.between)
            and sum(map(cost, fill.between)) <= _MOST_REPEATED
            and not any(_is_carried(arg, counter) for arg in fill.reads)
        ):
            fills[node.id] = fill
            unstocked.remove(node.id)
    return fills


def _is_carried(node: Node, counter: Slot | None) -> bool:
    return node.op == "state" and counter is not None and node.attr.loop == counter.loop


def stride(bits: Node, counter: Slot | None, lanes: int) -> tuple[int, int] | None:
    """What the counter of `bits` gains each time that its scope is run, if that is constant."""
    if counter is None:
        irregular = bits.attr == "passes" or any(n.op == "group" for n in order(bits.args[:4]))
        return None if irregular else (lanes // 4, 0)
    moving = [k for k, arg in enumerate(bits.args) if counter.loop in arg.loops]
    if len(moving) != 1 or moving[0] not in _STRIDES:
        return None
    index = bits.args[moving[0]]
    index = index.args[0] if index.op == "astype" else index
    if bits.attr == "passes":  # A series of passes starts at an even one.
        return _STRIDES[1] if index.op == "pass" and moving == [1] else None
    if index.op == "add" and (number(index.args[1]) or 0) > 0:
        index = index.args[0]
    return _STRIDES[moving[0]] if index.op == "pass" else None
