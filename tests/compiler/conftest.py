import zlib
from pathlib import Path

import numpy as np
import pytest

from ppl.backend import evaluate
from ppl.compiler import compile_model
from ppl.errors import Source
from ppl.graph.lanes import SAMPLE
from ppl.graph.model import Draw
from ppl.graph.node import astype
from ppl.graph.walk import rewrite
from ppl.planner.registry import Registry


@pytest.fixture(scope="session")
def build():
    families = Registry().families

    def build(text, settings=None, data=None, functions=None, folder=Path()):
        return compile_model(
            Source("model.mc", text),
            families,
            folder=folder,
            settings=settings or {},
            data=data or {},
            functions=functions or {},
        )

    return build


@pytest.fixture(scope="session")
def die():
    """A stand-in for a draw that a test can repeat: a whole number from 0 to 4."""

    def die(name, passes, sample):
        state = zlib.crc32(name.encode()) % 997 + 31 * sample
        for position in (*passes, 1):
            state = (state * state + 17 * position + sample) % 1009
        return state % 5

    return die


@pytest.fixture(scope="session")
def rolled(die):
    """The values of nodes in the first samples, with `die` added to each draw's operands."""

    def roll(node, args):
        if node.op != "draw":
            return None
        draw = Draw.of(node, args)
        name = draw.variable.name.partition("#")[0].partition("[")[0]
        return die(name, draw.passes, astype(SAMPLE, "float64")) + sum(draw.operands)

    return lambda nodes, count: np.array(evaluate(rewrite(list(nodes), roll), count=count))


@pytest.fixture(scope="session")
def values(build, rolled):
    """What each query of a model averages, in the first sample, by scenario."""

    def values(text, **options):
        found = [
            rolled([query.statistics[0].values[0] for query in scenario.queries], 1)[:, 0].tolist()
            for scenario in build(text, **options).scenarios
        ]
        return found[0] if len(found) == 1 else found

    return values
