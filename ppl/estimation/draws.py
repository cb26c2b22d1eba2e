"""A model's inputs, and plain draws of its values."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from ppl.backend import load
from ppl.backend.program import Block, Program
from ppl.errors import ModelError, Span
from ppl.estimation.executors import Threads
from ppl.estimation.results import Input
from ppl.estimation.tally import Sinks
from ppl.estimation.undefined import explain_undefined
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.model import Graph
from ppl.graph.node import Node
from ppl.planner.address import stable_hash, uneven_streams
from ppl.planner.lowering import Plan
from ppl.planner.registry import Registry

_NUMBERS_PER_BLOCK = 2**17


def inputs(graph: Graph) -> list[Input]:
    found = []
    for variable in graph.scenarios[0].variables:
        try:
            found.append(Input(variable.name, variable.distribution, *variable.law.moments()))
        except ModelError as error:
            raise error.at(variable.span) from None
    return found


def draws(
    graph: Graph,
    registry: Registry,
    nodes: Sequence[Node],
    n: int,
    *,
    seed: int,
    executor: Threads,
    into: np.ndarray | None = None,
) -> Iterator[np.ndarray]:
    """`n` independent samples in chunks, a row for each node. They also fill `into`, if given."""
    plan, sinks = Plan(registry, uneven=uneven_streams(graph.scenarios[0].variables)), Sinks()
    rows = [sinks.column(node) for node in nodes]
    for node in nodes:
        sinks.undefined_if(np.isnan(node))
    program: Program = sinks.program(plan.lower, n)
    kernel, arguments = load(program), {"seed": stable_hash(seed, "final")}
    size = _NUMBERS_PER_BLOCK // max(len(nodes), 1)
    if into is not None:  # Threads that first touch the same huge page would both clear it.
        size = min(max(size, n // 64), 16 * size)
    size = max(size // GROUP_SIZE, 8) * GROUP_SIZE

    def chunk(start: int) -> np.ndarray:
        block = Block(start, min(size, n - start), arguments, keep=True)
        place = None if into is None else into[:, start : start + block.count]
        direct = len(program.columns) == len(rows)
        output = kernel.run(dataclasses.replace(block, into=place) if direct else block)
        if output.undefined is not None:
            span = Span(graph.source, 0, 0)
            raise explain_undefined(graph, nodes, plan.lower, block, output.undefined, span)
        assert output.columns is not None
        columns = output.columns if direct else output.columns[rows]
        if place is not None and not direct:
            place[:] = columns
        return columns

    return executor.map(chunk, range(0, n, size))
