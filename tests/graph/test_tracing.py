import itertools

import numpy as np
import pytest
import scipy.special

from ppl.backend import evaluate
from ppl.graph import logic
from ppl.graph.lanes import SAMPLE, parameter
from ppl.graph.node import Table, const, view
from ppl.graph.ops import U64
from ppl.graph.point import Point
from ppl.graph.walk import order, substitute

VALUES = np.array([-np.inf, -2.5, -1, 0, 0.5, 1, 3, 1e300, np.inf, np.nan])
X = Table(VALUES)[SAMPLE]


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: 0 + x * 1 - 0,
        lambda x: x * 0,
        lambda x: x / 4 + x / 3,
        lambda x: x**3 + x**-2,
        lambda x: abs(x) ** 2.5,
        lambda x: np.where((x > 0) & ~np.isinf(x), np.log(x), np.clip(x, -2, 2)),
        lambda x: np.logaddexp(x, 1.0),
        lambda x: np.sign(x) * np.square(x) % 2,
        lambda x: scipy.special.erfc(x) + np.cbrt(x),
    ],
)
def test_a_formula_means_the_same_on_nodes_and_arrays(formula):
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(evaluate([formula(X)], count=len(VALUES))[0], formula(VALUES))


def test_equal_formulas_are_one_node():
    assert np.exp(X + 1) is np.exp(X + 1)
    assert const(np.nan) is const(np.nan)
    assert const(0.0) is not const(-0.0)


def test_constants_are_folded():
    assert np.sqrt(const(3) ** 2 + 16) is const(5)


def test_a_node_refuses_python_branching_and_mixed_types():
    with pytest.raises(TypeError, match=r"np\.where"):
        bool(X > 0)
    with pytest.raises(TypeError, match="astype"):
        X + view(X, U64)


def test_rewriting_does_not_recurse():
    p = total = parameter("p")
    for _ in range(5000):
        total = total + 1
    assert len(order([total])) == 5002
    assert substitute([total], {p.id: 2.0})[0] is const(5002)


@pytest.mark.parametrize(("a", "b"), list(itertools.product([0.0, 2.0, np.nan], repeat=2)))
def test_only_the_side_that_matters_must_be_defined(a, b):
    truth = {0.0: 0.0, 2.0: 1.0}
    both = np.nan if np.isnan(a) else truth.get(b, np.nan) if a else 0.0
    either = np.nan if np.isnan(a) else 1.0 if a else truth.get(b, np.nan)
    less = np.nan if np.isnan(a + b) else float(a < b)
    nodes = [op(parameter("a"), parameter("b")) for op in (logic.both, logic.either, logic.lt)]
    np.testing.assert_array_equal(np.ravel(evaluate(nodes, {"a": a, "b": b})), [both, either, less])


def test_extreme_bits_stay_inside_the_unit_interval():
    point = Point.from_bits(np.array([0, 2**64 - 1], np.uint64))
    assert point.u.tolist() == point.v[::-1].tolist() == [2.0**-53, 1 - 2.0**-53]
    assert point.z[0] == -point.z[1] == scipy.special.ndtri(2.0**-53)


def test_a_packed_point_keeps_both_tails():
    z = np.array([-37.0, -1, 2, 37])
    np.testing.assert_allclose(Point.unpack(Point.from_normal(z).packed).z, z, rtol=1e-14)


@pytest.mark.parametrize(
    "held", [lambda x: x, lambda x: np.minimum(x, 3), lambda x: np.maximum(x, 3)]
)
def test_the_square_of_a_root_takes_no_root(held):
    values = np.array([-np.inf, -1, 0, 0.25, 4, 16, np.inf, np.nan])
    square = held(np.sqrt(Table(values)[SAMPLE])) ** 2
    assert "sqrt" not in {node.op for node in order([square])}
    with np.errstate(invalid="ignore"):
        expected = held(np.sqrt(values)) ** 2
    np.testing.assert_array_equal(evaluate([square], count=len(values))[0], expected)
