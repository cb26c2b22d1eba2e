"""Programs that call Python functions."""

import numpy as np
import pytest

from ppl import backend
from ppl.backend import Bins, Block, Program
from ppl.errors import ModelError
from ppl.graph import lanes
from ppl.graph.loops import stored, total
from ppl.graph.node import astype, const, make, opaque
from ppl.graph.ops import F64, U64

pytestmark = pytest.mark.usefixtures("each_backend")
NUMBER = astype(lanes.SAMPLE, F64)


def generated(function, indices=(), args=(), key=7):
    return make("generated", [const(key, U64), *indices, *args], (function, len(indices)))


def gamma(rng, shape, size):
    assert np.all(shape > 0)
    return rng.gamma(shape, size=size)


def test_totals_over_several_chunks():
    sizes = []

    def double(x):
        sizes.append(len(x))
        x *= 2
        return x

    y = opaque(double, opaque(np.negative, NUMBER + 1) + 1) + NUMBER + lanes.given(0)
    program = Program((y,), (y,), (y,), (Bins(const(0), const(1), y, 1),))
    n, ones = 40_001, np.ones((1, 40_001))
    output = backend.load(program).run(Block(32, n, given=ones, keep=True))
    expected = -np.arange(31.0, n + 31)
    np.testing.assert_array_equal(output.columns[0], expected)
    assert output.bins[0].tolist() == [[n, output.sums[0], n + 30, -31]]
    assert (output.sums[0], output.maxima.max()) == (expected.sum(), -31)
    assert (len(sizes), sum(sizes)) == (3, n)


def test_a_loop_passes_on_only_its_active_samples(columns):
    def root(x):
        assert np.all(x > 0)
        return np.sqrt(x)

    element = stored(NUMBER, lambda i: opaque(root, (NUMBER - i) ** 2 * np.sign(NUMBER - i)))
    (row,) = columns(total(NUMBER, element), count=9)
    assert row.tolist() == [k * (k + 1) / 2 for k in range(9)]


def test_exceptions_arrive_unchanged(columns):
    def broken(x):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        columns(opaque(broken, NUMBER))


def test_a_wrong_shape_is_an_error(columns):
    with pytest.raises(ModelError, match=r"`diff` returned .* for 64 samples"):
        columns(opaque(np.diff, NUMBER))


@pytest.mark.parametrize("shape", [const(2), 0.5 + NUMBER % 3])
def test_generated_draws_do_not_depend_on_blocks(columns, shape):
    node = total(NUMBER % 3, lambda i: generated(gamma, [i], [shape])) + generated(
        gamma, [], [shape]
    )
    whole = columns(node, count=20_000)
    np.testing.assert_array_equal(columns(node, start=16_000, count=999), whole[:, 16_000:16_999])
    assert len(np.unique(whole)) == 20_000


def test_generated_streams_differ_by_key_and_index(columns):
    draws = [generated(gamma, [const(i)], [const(2)], key) for key in (1, 2) for i in (0, 1)]
    assert len(np.unique(columns(*draws))) == 4 * 64


def test_undefined_arguments_never_reach_a_generator(columns):
    (row,) = columns(generated(gamma, [], [np.where(NUMBER < 3, np.nan, 2.0)]))
    assert np.isnan(row).tolist() == [k < 3 for k in range(64)]
