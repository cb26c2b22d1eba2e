"""Tables for functions of one uniform: how close they are, and where they are not used."""

import numpy as np
import pytest
from scipy import stats

import ppl
from ppl.backend import Block, Program, load
from ppl.graph.lanes import SAMPLE
from ppl.graph.node import Table
from ppl.graph.point import Point
from ppl.graph.walk import order
from ppl.planner.address import independent
from ppl.planner.lowering import Plan
from ppl.planner.tabulation import tabulated

RNG = np.random.default_rng(1)
_LOWER = np.concatenate([np.arange(3000), 2 ** RNG.uniform(0, 51, 60_000), [2**51 - 1]])
_LOWER = np.unique(_LOWER.astype(np.uint64)) << 12
BITS = np.append(_LOWER, ~_LOWER[::-1])
POINT = Point.from_bits(BITS)


def formula(text, points=lambda _: Point.from_bits(Table(BITS)[SAMPLE])):
    """The value `y` of a model, with tables. By default, every draw is at `BITS`."""
    model = ppl.compile(f"{text}; estimate E[y]")
    (statistic,) = model.graph.scenarios[0].queries[0].statistics
    return tabulated(Plan(model.registry).lower(statistic.values, points))[0]


def values(node):
    return load(Program(columns=(node,))).run(Block(0, len(BITS), keep=True)).columns[0]


def operations(node):
    return [part.op for part in order([node])]


@pytest.mark.parametrize("where", ["numpy", "host", "x86-64"])
@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("y ~ Normal(0, 1)", stats.norm()),
        ("y ~ Exponential(2)", stats.expon(scale=0.5)),
        ("y ~ LogNormal(1, 3)", stats.lognorm(3, scale=np.e)),
        ("y ~ Weibull(1.7, 1e-80)", stats.weibull_min(1.7, scale=1e-80)),
        ("y ~ Gamma(2.5, 1)", stats.gamma(2.5)),
        ("y ~ Beta(2, 5)", stats.beta(2, 5)),
        ("y ~ Cauchy(0, 1)", stats.cauchy()),
        ("y ~ StudentT(4)", stats.t(4)),
        ("z ~ Normal(0, 1); y = exp(0.1 + 0.02 * z)", stats.lognorm(0.02, scale=np.exp(0.1))),
        ("x ~ Gamma(3, 1); y = 1 / x", None),
        ("x ~ Weibull(2, 1) truncated [0, 3]; y = x^2", stats.truncexpon(9)),
    ],
)
def test_a_table_errs_in_u_by_little_relative_to_the_tail(use, where, text, reference):
    use(where)
    node = formula(text)
    assert "spline" in operations(node)
    assert not {"exp", "log", "ndtri", "power", "polynomial", "tan"} & set(operations(node))
    y = values(node)
    y, reference = (y, reference) if reference else (1 / y, stats.gamma(3))
    lower, tail, slack = POINT.u < 0.5, np.minimum(POINT.u, POINT.v), 2e-14 * abs(y)
    least, most = (
        np.where(lower, reference.cdf(y + s), reference.sf(y - s)) for s in (-slack, slack)
    )
    assert (least <= tail * (1 + 1e-10)).all()
    assert (most >= tail * (1 - 1e-10)).all()


def test_a_random_scale_leaves_the_shape_to_a_table():
    node = formula("k ~ Uniform(1, 3); x ~ Gamma(0.8, scale=k); y = x / k")
    assert "polynomial" not in operations(node)
    np.testing.assert_allclose(stats.gamma(0.8).sf(values(node)), POINT.v, 1e-10)


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("y ~ Beta(5, 0.9)", 0, 1),
        ("y ~ Normal(0, 1) truncated [-1, 2]", -1, 2),
        ("x ~ Exponential(1); y = exp(-x^2)", 0, 1),
        ("x ~ Normal(0, 3); y = tanh(x)", -1, 1),
        ("y ~ Arcsine(0, 1)", 0, 1),
    ],
)
def test_a_table_stays_within_the_ends(text, low, high):
    y = values(formula(text))
    assert low <= y.min() < y.max() <= high


@pytest.mark.parametrize(
    "y", ["exp(-(1e7 * (z - 0.3))^2)", "1 + (1e-9 / (z - 0.3))^16", "1 + (1e9 * (z - 0.3))^-6.5"]
)
def test_a_spike_is_never_put_in_a_table(y):
    found = operations(formula(f"z ~ Normal(0, 1); y = {y}"))
    assert "subtract" in found[found.index("spline") :]


def test_a_draw_with_two_readers_is_the_same_for_both():
    node = formula("z ~ Normal(0, 1); y = log(exp(z)) - z")
    assert operations(node).count("spline") == 1
    assert abs(values(node)).max() < 2e-15


def test_a_large_mean_leaves_the_spread_its_digits():
    y = values(formula("y ~ Normal(1e9, 1)"))
    assert abs(y - (1e9 + POINT.z)).max() <= np.spacing(1e9)


@pytest.mark.parametrize("y", ["log(z)", "exp(100 * z)", "exp(min(z, 1))"])
def test_what_fits_no_table_is_computed_from_one_that_does(y):
    z, node = POINT.z, formula(f"z ~ Normal(0, 1); y = {y}")
    assert "ndtri" not in operations(node)
    with np.errstate(all="ignore"):
        expected = eval(y, {"z": z, "log": np.log, "exp": np.exp, "min": np.minimum})
    usual = abs(z) > 0.01
    np.testing.assert_allclose(values(node)[usual], expected[usual], rtol=1e-7, atol=1e-8)


def test_many_laws_share_a_table():
    draws = "; ".join(f"x{k} ~ LogNormal(0, {k / 100})" for k in range(1, 101))
    node = formula(f"{draws}; y = {' + '.join(f'x{k}' for k in range(1, 101))}", independent)
    assert len({part.attr for part in order([node]) if part.op == "spline"}) == 1
    assert "ndtri" not in operations(node)


def test_samples_are_not_from_tables():
    x = ppl.compile("z ~ Normal(0, 1); x = exp(z)").sample(1000, ["x"], seed=1)["x"]
    z = ppl.compile("z ~ Normal(0, 1)").sample(1000, seed=1)["z"]
    np.testing.assert_allclose(x, np.exp(z), rtol=1e-15)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("f ~ Normal(9192631770, 0.005); estimate P[1 / f > 1 / 9192631769.995]", stats.norm.sf(1)),
        (
            "x ~ LogNormal(-28, 1); estimate P[exp(-x) < 1 - 1e-12]",
            stats.norm.sf(28 + np.log(1e-12)),
        ),
    ],
)
def test_a_narrow_function_errs_by_no_more_than_its_rounding(answer, text, truth):
    assert answer(text).value == pytest.approx(truth, abs=5e-5)
