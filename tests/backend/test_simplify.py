"""What is provably needless is dropped, and nothing else is."""

import numpy as np
import pytest

from ppl.backend import evaluate
from ppl.backend.schedule import expand
from ppl.backend.simplify import simplified
from ppl.errors import Source, Span
from ppl.graph import logic
from ppl.graph.lanes import SAMPLE, given, mix
from ppl.graph.lookups import Choice, Steps
from ppl.graph.loops import Loop
from ppl.graph.node import Table, as_node, number
from ppl.graph.point import uniform
from ppl.graph.walk import order

SPAN = Span(Source("", ""), 0, 0)
SMALL, HUGE = Table(np.array([-2.5, 3.0]))[SAMPLE], Table(np.array([1e200, 1e199]))[SAMPLE]
U = uniform(mix(SAMPLE))


def simple(x):
    return simplified(expand([as_node(x)]))[0]


def ops(x):
    return [node.op for node in order([simple(x)])]


def final(initial, step, count=50):
    return Loop(count, SPAN).reduce(initial, step)


@pytest.mark.parametrize(
    "x",
    [
        SMALL * HUGE - 1,
        np.where(given(0) < 1, -SMALL, abs(HUGE)),
        np.sqrt(-np.log(U)) / U,
        final(0.0, lambda x: x + SMALL),
        final(1.0, lambda x: np.sqrt(x * U + 1)),
    ],
)
def test_a_value_that_is_never_nan_needs_no_check(x):
    assert number(simple(np.isnan(x))) is False


@pytest.mark.parametrize(
    "x",
    [
        given(0) * 0,
        HUGE * HUGE - HUGE * HUGE * 2,
        HUGE * HUGE * 0,
        np.log(SMALL),
        np.floor(2 * U) / np.floor(3 * U),
        np.where(SMALL < 0, SMALL, np.nan),
        Table(np.array([1.0, np.nan]))[SAMPLE],
        Table(np.array([1.0]), "replaceable")[SAMPLE],
        final(20.0, lambda x: x - 1 + 0 * np.sqrt(x)),
        final(2.0, lambda x: x * x * U - x),
    ],
)
def test_any_other_keeps_its_check(x):
    assert number(simple(np.isnan(x))) is not False


def test_nan_that_passes_along_a_long_chain_of_states_is_found():
    loop = Loop(50, SPAN)
    states = [loop.carry(1.0) for _ in range(20)]
    for state, following in zip(states, [*states[1:], np.log(SMALL)], strict=True):
        loop.advance(state, following)
    assert evaluate([simple(np.isnan(loop.final(states[0])))], count=2)[0].tolist() == [True, False]


def test_logic_on_defined_values_is_plain_comparisons():
    x = logic.branch(logic.both(logic.lt(U, 0.3), logic.lt(SMALL, U)), U, SMALL)
    assert ops(x).count("less") == 2
    assert "not_equal" not in ops(x)


def test_a_function_of_the_pass_is_read_from_a_table():
    loop = Loop(30, SPAN)
    x = loop.reduce(0.0, lambda total: total + U * 1.05 ** -(loop.counter + 1))
    assert "power" not in ops(x)
    got, u = evaluate([simple(x), U], count=8)
    np.testing.assert_allclose(got, u * (1 - 1.05**-30) / 0.05, 1e-13)


@pytest.mark.parametrize(("size", "op"), [(3, "where"), (100, "take")])
def test_so_is_a_function_of_a_small_whole_number(size, op):
    x = np.exp(np.floor(size * U) / 7)
    assert op in ops(x)
    assert "exp" not in ops(x)
    np.testing.assert_allclose(*evaluate([simple(x), x], count=999), 1e-15)


@pytest.mark.usefixtures("each_backend")
@pytest.mark.parametrize("width", [1, 2, 5, 20])
@pytest.mark.parametrize(
    "row",
    [
        np.floor(32 * U) + 3,
        Choice(np.arange(3.0, 35))(mix(SAMPLE)),
        Steps(np.full(16, 0.3), np.arange(3.0, 19), np.arange(19.0, 35))(mix(SAMPLE)),
    ],
)
def test_several_functions_of_one_are_read_as_a_row(columns, row, width):
    data = np.random.default_rng(1).random((width, 35))
    nodes = [Table(column)[row] * U for column in data]
    tables = {node.attr for node in order(simplified(expand(nodes))) if node.op == "take"}
    assert len(tables) <= 1
    rows, u = evaluate([row, U], count=500)
    np.testing.assert_array_equal(columns(*nodes, count=500), data[:, rows.astype(int)] * u)


@pytest.mark.usefixtures("each_backend")
def test_a_chain_never_goes_on_from_its_last_state_but_may_end_there(columns):
    loop = Loop(3, SPAN)
    state, following = loop.carry(0.0), Table(np.array([1.0, 2.0, 7.0, 0.0]))
    visits = loop.carry(0.0)
    loop.advance(state, after := following[np.where(U < 0.5, state, 2 * np.minimum(state, 1))])
    loop.advance(visits, visits + np.where(state > 2, np.exp(U), 1.0))
    loop.stop_when(logic.eq(after, 7))
    roots = loop.final(state) == 7, loop.final(visits)
    assert "exp" not in ops(roots[1])
    ended, made = columns(*(np.where(True, x, 0.0) * 1.0 for x in roots))
    assert ended.all()
    assert set(made) == {2, 3}


def test_a_loop_keeps_only_the_states_that_it_needs():
    loop = Loop(np.inf, SPAN)
    x, last = loop.carry(0.0), loop.carry(np.nan)
    for state in x, last:
        loop.advance(state, x + U)
    loop.stop_when(logic.lt(5, x + U))
    (fold,) = (node for node in order([simple(loop.final(last))]) if node.op == "fold")
    assert len(fold.attr.states) == 1
