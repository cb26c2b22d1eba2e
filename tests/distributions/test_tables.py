"""Tables between their nodes, and in native kernels."""

import numpy as np
import pytest
from scipy import stats

from ppl.backend import Block, Program, load
from ppl.graph import loops
from ppl.graph.lanes import SAMPLE
from ppl.graph.loops import Loop
from ppl.graph.node import Table
from ppl.graph.point import Point

RNG = np.random.default_rng(1)
SMALL = np.append(RNG.uniform(0, 0.5, 6000), 10 ** RNG.uniform(-25, -1, 6000))


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Gamma(0.3, 1)", stats.gamma(0.3)),
        ("Gamma(0.09, 1)", stats.gamma(0.09)),
        ("Gamma(700, 1)", stats.gamma(700)),
        ("Beta(0.7, 40)", stats.beta(0.7, 40)),
        ("StudentT(0.4)", stats.t(0.4)),
        ("F(1, 1)", stats.f(1, 1)),
        ("InverseGamma(0.5, 1)", stats.invgamma(0.5)),
        ("density(lambda x: exp(-abs(x)) * abs(x)**4, -inf, inf)", stats.dgamma(5)),
        ("density(lambda x: exp(-abs(x)) * abs(x)**-0.5, -inf, inf)", stats.dgamma(0.5)),
    ],
)
@pytest.mark.parametrize("by_score", [False, True])
def test_error_in_u_is_relative_to_the_tail(text, reference, by_score, law, tails):
    point = tails(SMALL)
    u, v, z = (Table(side)[SAMPLE] for side in (point.u, point.v, point.z))
    traced = Point.from_normal(z) if by_score else Point(u, v)
    program = Program(columns=(law(text).quantile(traced),))
    x = load(program).run(Block(0, len(point.u), keep=True)).columns[0]
    error = np.where(point.u < 0.5, reference.cdf(x) / point.u, reference.sf(x) / point.v) - 1
    assert abs(error).max() < 1e-10
    assert (np.diff(x) >= 0).all()


def test_the_extreme_uniforms_stay_in_the_table(law):
    bits = Table(np.array([0, 2**63 - 1, 2**63, 2**64 - 1], np.uint64))[SAMPLE]
    program = Program(columns=(law("Gamma(2, 1)").quantile(Point.from_bits(bits)),))
    x = load(program).run(Block(0, 4, keep=True)).columns[0]
    gamma = stats.gamma(2)
    expected = [gamma.ppf(2.0**-53), gamma.median(), gamma.median(), gamma.isf(2.0**-53)]
    assert x == pytest.approx(expected, rel=1e-10)


def test_a_random_location_or_scale_keeps_the_table(law):
    assert law("Gamma(3, R(2))").quantile_cost == law("Gamma(3, 2)").quantile_cost
    assert law("StudentT(3, R(0), R(1))").quantile_cost < law("StudentT(R(3))").quantile_cost / 50


@pytest.mark.parametrize("size", [3, 40, 3000, 100_000])
def test_a_list_is_searched_in_order_of_value(size, law, tails, drawn):
    rng = np.random.default_rng(size)
    values, weights = rng.permutation(size).astype(float), rng.random(size) ** 8
    weights[1::3] = 0
    point = tails(SMALL[:4000])
    order = np.argsort(values)
    expected = np.searchsorted(np.cumsum(weights[order]) / weights.sum(), point.u)
    x = drawn(law("Discrete(a, b)", a=values, b=weights), point)
    assert (x == expected).all()


@pytest.mark.parametrize("text", ["DiscreteUniform(1, 10)", "Empirical(arange(1.0, 11))"])
def test_a_tie_goes_to_the_lower_value(text, law, drawn):
    u = np.arange(1, 10) / 10
    assert list(law(text).quantile(Point(u, 1 - u))) == list(range(1, 10))
    assert list(drawn(law(text), Point(u, 1 - u))) == list(range(1, 10))


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Gamma(a, 1)", stats.gamma),
        ("Beta(a, 3)", lambda a: stats.beta(a, 3)),
        ("PERT(0, a, 700)", lambda a: stats.beta(1 + a / 175, 5 - a / 175, 0, 700)),
        ("StudentT(a)", stats.t),
    ],
)
def test_shapes_from_rows_of_data_have_polynomials(text, reference, law, tails):
    shapes, loop, point = np.array([0.3, 2.5, 700, 2.5]), Loop(4), tails(SMALL[::4])
    rows = law(text, a=Table(shapes)[loop.counter])
    assert rows.quantile_cost < law(text, a=Table(shapes)[SAMPLE]).quantile_cost / 10
    u, v = (Table(side)[SAMPLE] for side in (point.u, point.v))
    record = loop.record()
    loop.advance(record, rows.quantile(Point(u, v)))
    program = Program(columns=tuple(loops.load(loop.final(record), row) for row in range(4)))
    columns = load(program).run(Block(0, len(point.u), keep=True)).columns
    for shape, x in zip(shapes, columns, strict=True):
        exact, slack = reference(shape), 8 * np.spacing(abs(x))
        lower = point.u < 0.5
        ends = [np.where(lower, exact.cdf(x + s), exact.sf(x - s)) for s in (-slack, slack)]
        tail = np.minimum(point.u, point.v)
        assert (ends[0] <= tail * (1 + 1e-10)).all()
        assert (ends[1] >= tail * (1 - 1e-10)).all()
