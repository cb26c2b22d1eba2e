"""Code for a stretch of samples: a loop over its vectors, or one on each side of every wave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ppl.backend.native import packing, stocks
from ppl.backend.native.body import AT_EACH_USE, Body, reads, with_results
from ppl.backend.native.frame import Frame, Word
from ppl.backend.native.ir import Reg, literal
from ppl.backend.native.stocks import Run
from ppl.backend.native.waves import Wave
from ppl.backend.schedule import Repeat, Step
from ppl.graph.loops import ARRAY
from ppl.graph.node import Node
from ppl.graph.ops import F64

_MOST_COLUMNS = 64


def write_stretch(
    frame: Frame,
    steps: Sequence[Step],
    vectors: tuple[Reg, Reg],
    waved: Sequence[Repeat],
    saved: dict[int, int],
) -> None:
    """`saved` has the words of the values that are the same all through a block."""
    f, steps, start = frame.f, list(with_results(steps)), 0
    columns: dict[int, int] = {}

    def each_vector(part: list[Step], kept: list[Node], wave: Wave | None) -> None:
        words = {node.id: packing.new_column(frame) for node in kept}

        def vector(run: Run, _: Sequence[Reg]) -> list[Reg]:
            body = Body(frame, f.op("mul", run.done, f.lanes), run=run)
            body.saved, body.columns = dict(saved), columns
            frame.write(Word.INNER_PASSES, literal(0, F64))
            body.write(part, [*kept, *(wave.loop.args if wave else ())])
            if wave:
                wave.enter(body)
            for node in kept:
                packing.write(frame, words[node.id], body.offset, body.value(node))
            return []

        stocks.repeat(f, part, None, vectors, [], vector)
        columns.update(words)

    for position, loop in _waves(steps, waved):
        folds = {fold.id for fold in loop.folds}
        results = [s for s in steps if isinstance(s, Node) and s.args and s.args[0].id in folds]
        part, start = steps[start:position], position + 1 + len(results)
        wave = Wave(frame, loop, results)
        each_vector(part, _crossing(part, steps[start:]), wave)
        wave.run(f.op("mul", f.op("sub", vectors[1], vectors[0]), f.lanes), saved)
        columns.update(wave.results)
    each_vector(steps[start:], [], None)


def _waves(steps: list[Step], waved: Sequence[Repeat]) -> Iterator[tuple[int, Repeat]]:
    """With their positions, unless too much would have to be kept across them."""
    for position, loop in enumerate(steps):
        if isinstance(loop, Repeat) and loop in waved:
            kept = _crossing(steps[:position], steps[position:])
            if len(kept) <= _MOST_COLUMNS and all(node.dtype != ARRAY for node in kept):
                yield position, loop


def _crossing(before: Sequence[Step], after: Sequence[Step]) -> list[Node]:
    needed = {arg.id for step in after for arg in reads(step)}
    nodes = (step for step in before if isinstance(step, Node) and step.op not in AT_EACH_USE)
    return [node for node in nodes if node.id in needed]
