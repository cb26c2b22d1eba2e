"""Discrete laws whose parameters follow from one small whole number, and lists of equal weights.

Each chi-squared test has a false-alarm rate of 1e-5, and each interval one of 1e-6.
"""

import numpy as np
import pytest
from scipy import stats

import ppl
from ppl.backend import Block, Program, load
from ppl.distributions import FAMILIES
from ppl.distributions.numerics.guide import Guide, thresholds
from ppl.graph.lanes import given
from ppl.graph.lookups import chosen
from ppl.graph.loops import Loop
from ppl.graph.node import Table
from ppl.graph.point import Point

MATRIX = np.random.default_rng(3).dirichlet(np.full(7, 0.6), 7).round(2) * (1 - np.eye(7))
CHAIN = f"""
    m = {MATRIX.tolist()}; s[0] = 2
    for t in 1..3 {{ s[t] ~ Discrete([1, 2, 3, 4, 5, 6, 7], m[s[t-1]]) VIA }}
    x = s[3]
"""
K = np.arange(400)
MODELS = {
    "chain": (
        CHAIN,
        np.append(0, np.linalg.matrix_power(MATRIX / MATRIX.sum(1, keepdims=True), 3)[1]),
    ),
    "thinning": ("n ~ Poisson(30); x ~ Binomial(n, 0.3) VIA", stats.poisson(9).pmf(K)),
    "by pass": (
        "for i in 1..5 { n[i] ~ Poisson(i^2 - 1) VIA }; x = n[4] + n[1]",
        stats.poisson(15).pmf(K),
    ),
    "at a random pass": (
        "r = [1, 40]; for i in 1..2 { n[i] ~ Poisson(r[i]) VIA }; k ~ Bernoulli(0.25); x = n[k+1]",
        0.75 * stats.poisson(1).pmf(K) + 0.25 * stats.poisson(40).pmf(K),
    ),
    "truncated": (
        "k ~ DiscreteUniform(1, 2); x ~ Poisson(4 * k) truncated [2, 9] VIA",
        sum(p / p.sum() / 2 for p in stats.poisson([[4], [8]]).pmf(K) * (K >= 2) * (K <= 9)),
    ),
    "values that vary": (
        "k ~ Bernoulli(0.5); x ~ Discrete([k, 1, 2, 3 * k], [1, 1, 1, 1 + 4 * k]) VIA",
        np.array([2, 1, 1, 0]) / 8 + np.array([0, 2, 1, 5]) / 16,
    ),
}


def assert_fits(x, masses):
    counts = np.bincount(x.astype(int), minlength=len(masses))
    assert len(counts) == len(masses)
    assert not counts[masses == 0].any()
    expected = masses * len(x)
    cells = np.where(expected > 20, np.arange(len(masses)), expected.argmax())
    observed, expected = (np.bincount(cells, y)[np.unique(cells)] for y in (counts, expected))
    assert stats.chisquare(observed, expected).pvalue > 1e-5


@pytest.mark.parametrize("sampler", ["alias", "inverse"])
@pytest.mark.parametrize("name", MODELS)
def test_draws_have_the_right_law(name, sampler):
    text, masses = MODELS[name]
    model = ppl.compile(text.replace("VIA", f"via {sampler}"))
    assert model.graph.scenarios[0].variables[-1 - (name == "at a random pass")].law.cases
    assert_fits(model.sample(400_000, "x", seed=1)["x"], masses)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        # The proposal takes the source far past the rows of the table.
        (
            "n ~ Poisson(2); x ~ Binomial(n, .99); estimate P[x > 30] importance(n ~ Poisson(32))",
            stats.poisson(1.98).sf(30),
        ),
        # Some rows are undefined, on a side that is not taken.
        (
            "k ~ DiscreteUniform(0, 3); x ~ Poisson(k - 2); estimate E[if k < 2 then 0 else x]",
            0.25,
        ),
        ("n ~ Poisson(3); x ~ Binomial(n, 0.3); k ~ Binomial(x, 0.5); estimate E[k] plain", 0.45),
        (
            "n ~ DiscreteUniform(1, 20); x ~ Binomial(n, 0.5); estimate E[1.05^x] plain",
            np.mean(1.025 ** np.arange(1, 21)),
        ),
        (
            "n ~ DiscreteUniform(1, 9); k ~ DiscreteUniform(1, 3); x ~ Binomial(n^k, 0.5)\n"
            "estimate E[x] plain",
            (45 + 285 + 2025) / 54,
        ),
        (
            "k ~ DiscreteUniform(1, 3); x ~ Mixture([Poisson(k), Poisson(3000)], [1, 1e-10])\n"
            "estimate P[x > 1000] importance",
            1e-10,
        ),
        ("u ~ Uniform(0, 1); r = [1, 2, 6]; x ~ Poisson(r[ceil(3 * u)]); estimate E[x]", 3),
        ("for i in 1..3 { x[i] ~ Poisson(i) }; estimate E[sum(x)] antithetic", 6),
        ("for i in 1..3 { x[i] ~ Poisson(1e6 * i) }; estimate E[sum(x)]", 6e6),
    ],
)
def test_answers(text, value):
    (result,) = ppl.compile(f"{text} confidence 99.9999%").run(seed=1, samples=200_000)
    assert result.status == "ok"
    assert result.low <= value <= result.high


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("for i in 1..3 { x[i] ~ Poisson(2 - i) }; estimate E[sum(x)]", "`mean` of Poisson"),
        ("for i in 1..12 { c ~ Poisson(i); y[i] = log(20 - c) }; estimate E[sum(y)] plain", "log"),
        ("k ~ Bernoulli(0.5); x ~ Poisson(k) truncated [1, inf]; estimate E[x]", "is empty"),
        (CHAIN.replace("VIA", "").replace("7], m", "8], m") + "estimate E[x]", "index"),
    ],
)
def test_an_undefined_row_is_still_explained(text, message):
    with pytest.raises(ppl.ModelError, match=message):
        ppl.compile(text).run(seed=1)


def columns(nodes, *rows):
    block = Block(0, len(rows[0]), given=np.array(rows), keep=True)
    return load(Program(columns=tuple(nodes))).run(block).columns


@pytest.mark.parametrize("backend", ["host", "numpy"])
def test_quantiles_hold_in_both_far_tails(use, backend):
    use(backend)
    loop, means = Loop(3), np.array([0.5, 12.0, 90.0])
    law = FAMILIES["Poisson"](Table(means)[loop.counter]).within([loop])
    law = law.with_operands([Table(means)[given(2)], given(2)])
    tail = np.tile(10.0 ** -np.linspace(0.31, 200, 2000), 2)
    upper, row = np.arange(len(tail)) >= 2000, np.arange(len(tail)) % 3
    u, v = np.where(upper, 1 - tail, tail), np.where(upper, tail, 1 - tail)
    (x,) = columns([law.quantile(Point(given(0), given(1)))], u, v, row)
    exact = stats.poisson(means[row])
    assert np.where(upper, exact.sf(x) <= v, exact.cdf(x) >= u).all()
    assert np.where(upper, exact.sf(x - 1) > v, exact.cdf(x - 1) < u).all()


def test_a_value_with_no_mass_is_never_a_quantile():
    masses = np.array([[0, 0, 0.5, 0, 0.5, 0], [1, 0, 0, 0, 0, 0], [0, 1e-9, 0, 0, 1 - 1e-9, 0.0]])
    guide = Guide(np.arange(6.0), thresholds(masses))
    u = np.tile([1e-300, 1e-10, 1e-8, 0.3, 0.5, 0.5001, 1.0], 3)
    v, row = np.maximum(1 - u, 1e-300), np.repeat([0.0, 1, 2], 7)
    (x,) = columns([guide(Point(given(0), given(1)), given(2))], u, v, row)
    assert x.reshape(3, 7).tolist() == [[2, 2, 2, 2, 2, 4, 4], [0] * 7, [1, 1, 4, 4, 4, 4, 4]]


def test_a_choice_among_equals_is_exact():
    bits = np.random.default_rng(1).integers(0, 2**64, 999, np.uint64)
    bits = np.append(bits, np.array([0, 2**64 - 1, 2**63, 2**63 - 1], np.uint64))
    for size in 2, 50, 2**32 - 1:
        assert chosen(bits, size).tolist() == [int(word) * size >> 64 for word in bits]


@pytest.mark.parametrize(
    "text",
    [
        "x ~ Empirical([5, 1, 1, 3, 0, 5, 5, 1, 3, 1])",
        "v = [5, 1, 1, 3, 0, 5, 5, 1, 3, 1]; k ~ DiscreteUniform(1, 10); x = v[k]",
    ],
)
def test_resampling_keeps_repeats(text):
    x = ppl.compile(text).sample(200_000, "x", seed=1)["x"]
    assert_fits(x, np.array([1, 4, 0, 2, 0, 3]) / 10)
