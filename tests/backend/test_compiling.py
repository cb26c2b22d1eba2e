"""How much gets compiled. The time that takes is measured in benchmarks/."""

import numpy as np
import pytest
from scipy.special import ndtri

from ppl import backend
from ppl.backend import Block, Program
from ppl.errors import Source, Span
from ppl.graph import lanes
from ppl.graph.loops import Loop
from ppl.graph.node import Table, astype, special
from ppl.graph.ops import F64

NUMBER = astype(lanes.SAMPLE, F64)


@pytest.fixture
def compiled(use, monkeypatch):
    """The IR of each function compiled from now on."""
    use("host")
    from ppl.backend.native import jit

    texts, object_code = [], jit.object_code
    monkeypatch.setattr(jit, "object_code", lambda *a: texts.append(a[0]) or object_code(*a))
    return texts


def test_other_tables_need_no_new_code(compiled, columns):
    columns(Table(np.arange(3) / 8)[NUMBER] * 17.5)
    compiled.clear()
    assert columns(Table(np.arange(50) / 4)[NUMBER] * 17.5)[0, -1] == 49 / 4 * 17.5
    assert not compiled


def test_similar_inputs_share_their_code(compiled, columns):
    total = sum(np.sqrt(NUMBER + k) * (k + 2) for k in range(1, 2000))
    expected = sum(np.sqrt(63 + k) * (k + 2) for k in range(1, 2000))
    assert columns(total)[0, -1] == expected
    assert sum(text.count("\n") for text in compiled) < 1000


def test_an_optional_loop_is_compiled_when_a_sample_needs_it(compiled):
    loop = Loop(np.where(NUMBER == 1000, 1.0, 0.0))
    result = loop.reduce(1.0, lambda x: sum(x * k for k in range(2, 42)))
    kernel = backend.load(Program(sums=(result,)))
    before = len(compiled)
    assert (kernel.run(Block(0, 1000)).sums[0], len(compiled)) == (1000, before)
    assert (kernel.run(Block(0, 1001)).sums[0], len(compiled)) == (1860, before + 1)


def test_a_processor_that_is_not_known_is_refused(compiled, columns, monkeypatch):
    monkeypatch.setenv("PPL_CPU", "pentium")
    with pytest.raises(ValueError, match="PPL_CPU"):
        columns(NUMBER)


def test_rows_of_two_tables_share_indices_across_pieces(compiled, columns):
    start, tables = lanes.SAMPLE * 2, [Table(np.arange(200.0) * k) for k in (1, 3)]
    first, second = (table[start + 1] + table[start + 2] for table in tables)
    between = sum(NUMBER * k for k in range(2, 200))
    np.testing.assert_array_equal(columns(first, between, second)[2], 12 * np.arange(64) + 9)


def test_a_brief_kernel_compiles_only_once_it_is_run_at_length(compiled):
    kernel = backend.load_briefly(Program(columns=(special.ndtri((NUMBER + 0.5) / 1e4) * 3.25,)))
    block, expected = Block(0, 10_000, keep=True), 3.25 * ndtri((np.arange(10_000) + 0.5) / 1e4)
    np.testing.assert_allclose(kernel.run(block).columns[0], expected, rtol=1e-14)
    assert not compiled
    np.testing.assert_allclose(
        [kernel.run(block) for _ in range(99)][-1].columns[0], expected, 1e-14
    )
    assert compiled


def test_a_brief_kernel_compiles_a_loop_that_may_be_long(compiled):
    loop = Loop(10_000, Span(Source("", ""), 0, 0))
    loop.stop_when(loop.counter > NUMBER * 157.5)
    kernel = backend.load_briefly(Program(columns=(loop.reduce(0.0, lambda x: x + 1),)))
    assert kernel.run(Block(0, 3, keep=True)).columns[0].tolist() == [2, 159, 317]
    assert compiled
