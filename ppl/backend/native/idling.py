"""Which loops are run as waves: those that can be, and whose lanes would otherwise idle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ppl.backend import Block, Program, interpret
from ppl.backend.schedule import Repeat, Scope, Step
from ppl.graph.loops import ARRAY, FEW_ATTEMPTS, is_optional
from ppl.graph.node import Node, number
from ppl.graph.ops import OPS
from ppl.graph.walk import order

_BY_PLACE = {"group", "take_lanes", "input", "partner"}
_MOST_WAVES = 8
"""More loops than this are better left to share their code."""

_TRIED, _LANES = 512, 16
_SORTING = 90
"""About what it costs to sort a sample by its count, and to put its results back."""


def waved(steps: Sequence[Step], invariants: Mapping[int, Node], lasting: bool) -> list[Repeat]:
    movable = [s for s in steps if isinstance(s, Repeat) and _is_movable(s, invariants)]
    loops = [
        loop for loop in movable if (_idles(loop) if loop.span else lasting and _retries(loop))
    ]
    return loops if len(loops) <= _MOST_WAVES else []


def _is_movable(loop: Repeat, invariants: Mapping[int, Node]) -> bool:
    """Whether its lanes can end at different passes, and nothing ties them to their places."""
    nodes = [*loop.args, *loop.body.nodes()]
    return (
        (loop.count.varying or not loop.is_counted)
        and not any(inner.span for inner in _within(loop.body))
        and all(state.dtype != ARRAY for state in loop.states.values())
        and all(a.dtype != ARRAY and (a.varying or a.id in invariants) for a in loop.args)
        and not any(
            n.op in _BY_PLACE or (n.op == "random_bits" and n.attr == "paired") for n in nodes
        )
    )


def _within(scope: Scope) -> Iterator[Repeat]:
    for loop in (step for step in scope.steps if isinstance(step, Repeat)):
        yield from (loop, *_within(loop.body))


def _retries(loop: Repeat) -> bool:
    most = number(loop.count.args[1] if is_optional(loop.count) else loop.count) or 0
    return most > FEW_ATTEMPTS and any(node.op == "random_bits" for node in loop.body.nodes())


def _idles(loop: Repeat) -> bool:
    """A count that is quick to draw is tried, to see if the longest in a vector is far above it."""
    parts = order([loop.count])
    known = (*OPS, "const", "sample", "random_bits", "parameter")
    if not loop.is_counted or len(parts) > 100 or any(part.op not in known for part in parts):
        return True
    arguments = {part.attr: 1 for part in parts if part.op == "parameter"}
    block = Block(0, _TRIED, arguments, keep=True)
    counts = interpret(Program(columns=(loop.count,))).run(block).columns
    assert counts is not None
    longest = counts.reshape(-1, _LANES).max(axis=1).mean()
    return not (longest - counts.mean()) * loop.body.cost < _SORTING
