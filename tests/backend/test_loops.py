import numpy as np
import pytest

from ppl import backend
from ppl.backend import Block, Program
from ppl.backend.schedule import Repeat, schedule
from ppl.errors import ModelError, Source, Span
from ppl.graph import lanes
from ppl.graph.loops import Loop, load, pack, sort, stored, total
from ppl.graph.node import astype
from ppl.graph.ops import F64
from ppl.graph.walk import substitute

NUMBER = astype(lanes.SAMPLE, F64)
SPAN = Span(Source("model.mc", "for"), 0, 3)


def count_passes(count, until=None, inner=None):
    loop = Loop(count, SPAN)
    if until:
        loop.stop_when(until(loop.counter))
    step = count_passes(inner + loop.counter) if inner else 1
    return loop.reduce(0.0, lambda passes: passes + step)


def loops_in(scope):
    return [step for step in scope.steps if isinstance(step, Repeat)]


def test_folds_of_one_loop_are_fused_unless_one_needs_the_other():
    loop = Loop(5)
    first = loop.reduce(0.0, lambda s: s + loop.counter)
    late = loop.reduce(0.0, lambda s: s + count_passes(NUMBER))
    dependent = loop.reduce(0.0, lambda s: s + first)
    assert sorted(len(step.folds) for step in loops_in(schedule([first, late]))) == [1, 2]
    assert len(loops_in(schedule([dependent]))) == 2


def test_what_a_loop_does_not_change_is_computed_before_it():
    growth = np.exp(NUMBER)
    (loop,) = loops_in(schedule([total(5, lambda i: i * growth)]))
    assert "exp" not in {node.op for node in loop.body.nodes()}


@pytest.mark.usefixtures("each_backend")
class TestRunning:
    def test_one_state_with_two_definitions(self, columns):
        p = lanes.parameter("p")
        original = total(4, lambda i: i * p)
        changed = substitute([original], {p.id: NUMBER})
        assert columns(original, *changed, count=3, p=10).tolist() == [[60] * 3, [0, 6, 12]]

    def test_odd_counts(self, columns):
        counts = np.array([[np.nan, -np.inf, -1, 0, 0.5, 3]])
        loop = Loop(lanes.given(0))
        loop.advance(state := loop.carry(0.0), state + 1)
        passes = columns(*loop.finals([state]), count=6, given=counts)
        assert passes.tolist() == [[0, 0, 0, 0, 1, 3]]

    def test_idle_lanes_keep_no_loop_alive(self, columns):
        endless_beyond_the_block = count_passes(np.inf, lambda i: (i >= NUMBER) & (NUMBER < 5))
        nested = total(NUMBER, lambda i: count_passes(np.where(i < NUMBER, 2.0, np.inf)))
        assert columns(endless_beyond_the_block, nested, count=5).tolist() == [
            [1, 2, 3, 4, 5],
            [0, 2, 4, 6, 8],
        ]

    def test_work_counts_the_passes_that_samples_need(self):
        kernel = backend.load(Program(sums=(count_passes(NUMBER),)))
        work = [kernel.run(Block(0, count)).work for count in (1, 2, 40)]
        a_pass = work[1] - 2 * work[0]
        assert a_pass > 0
        assert work[2] == 40 * work[0] + sum(range(40)) * a_pass

    def test_arrays_grow(self, columns):
        length = 40 * NUMBER + 1
        element = stored(length, lambda i: i * i)
        assert columns(element(length - 1), count=35)[0].tolist() == [
            1600 * k * k for k in range(35)
        ]

    def test_sort_with_a_length_per_sample(self, columns):
        values = np.random.default_rng(0).normal(size=(70, 70))
        values[60, 65] = values[69, 3] = np.nan
        ordered = sort(pack([lanes.given(k) for k in range(70)]), NUMBER + 1)
        (middle,) = columns(load(ordered, np.floor(NUMBER / 2)), count=70, given=values)
        expected = [np.nan if k == 65 else np.sort(values[: k + 1, k])[k // 2] for k in range(70)]
        np.testing.assert_array_equal(middle, expected)

    @pytest.mark.parametrize(
        ("node", "message"),
        [
            (count_passes(np.inf, lambda i: i + NUMBER < 0), "did not end"),
            (count_passes(np.inf, lambda i: count_passes(1e3 + i) < 0), "did not end|too long"),
            (count_passes(1e12), "too long"),
            (count_passes(NUMBER * 1e9), "too long"),
            (count_passes(1e5, inner=1e4), "too long"),
            (count_passes(1e5 + NUMBER, inner=1e4), "too long"),
        ],
    )
    def test_endless_loops_are_refused(self, columns, monkeypatch, node, message):
        monkeypatch.setattr("ppl.backend.limits.NESTED_PASS_LIMIT", 10**6)
        monkeypatch.setattr("ppl.backend.evaluator.OPEN_PASS_LIMIT", 2000)
        with pytest.raises(ModelError, match=message) as caught:
            columns(node, count=3)
        assert caught.value.span is SPAN

    def test_arrays_have_a_limit(self, columns, monkeypatch):
        monkeypatch.setattr("ppl.backend.limits.ARRAY_LIMIT", 1000)
        element = stored(NUMBER + 400, lambda i: i)
        assert columns(element(399.0), count=64).tolist() == [[399] * 64]
        with pytest.raises(ModelError, match="array elements"):
            columns(element(399.0), start=1024)
