import numpy as np
import pytest

from ppl.backend import Block, Program, load
from ppl.planner.lowering import trace
from ppl.planner.registry import Registry


@pytest.fixture(scope="session")
def registry():
    return Registry()


@pytest.fixture(scope="session")
def draw(registry):
    """Draws of a law by one sampler: an array, with a row per component if the law is joint."""

    def run(law, sampler, count=100_000, via=None):
        nodes = trace(registry, law, sampler, via=via)
        program = Program(columns=tuple(nodes) if law.size else (nodes,))
        columns = load(program).run(Block(0, count, {"seed": np.uint64(7)}, keep=True)).columns
        return np.array(columns if law.size else columns[0])

    return run
