"""What the harness cannot see: exact tables, hats that cover, and SciPy as a second opinion."""

from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from ppl_plugins import alias, binomial, hypergeometric, ptrs
from scipy import stats

from ppl.backend import evaluate
from ppl.graph.lanes import SAMPLE
from ppl.planner.choice import choose
from ppl.plugin import (
    FAMILIES,
    Address,
    Context,
    Guarantee,
    Point,
    as_node,
    astype,
    independent,
    log_poisson,
)

TURN = astype(SAMPLE, "float64") % 2


@pytest.mark.parametrize(
    "weights",
    [
        np.ones(1),
        np.ones(7),
        np.array([1, 1e-14, 3, 1e-9]),
        np.random.default_rng(1).integers(1, 4, 1000),
        np.random.default_rng(2).random(1_000_000) ** 8,
        1 / np.arange(1, 100_000) ** 2,
    ],
)
def test_alias_columns_hold_each_probability(weights):
    probabilities = weights / weights.sum()
    share, other = alias.columns(probabilities)
    assert ((share >= 0) & (share <= 1)).all()
    held = (share + np.bincount(other, 1 - share, len(share))) / len(share)
    np.testing.assert_allclose(held, probabilities, rtol=1e-9, atol=1e-18)


@pytest.mark.parametrize("mean", [1e-9, 3.0, 15.5, 1e3, 1e12])
def test_log_poisson_does_not_cancel(mean):
    for k in np.maximum(np.floor(mean + np.sqrt(mean + 1) * np.array([-5, -1, 0, 2, 9])), 0):
        with mpmath.workdps(50):
            exact = float(k * mpmath.log(mean) - mean - mpmath.loggamma(k + 1))
        assert log_poisson((k, mean)) == pytest.approx(exact, abs=1e-13 * max(np.sqrt(mean), 10))


def accepts(draw, parameters, first, second):
    """Whether a sampler's attempt accepts any of these pairs of uniforms."""
    uniforms, verdicts = iter([first, second]), []

    def retry(attempt, where):
        inner = SimpleNamespace(uniform=lambda: Point(next(uniforms), None))
        verdicts.append(attempt(inner)[0].any())
        return 0.0

    with np.errstate(all="ignore"):
        draw(SimpleNamespace(retry=retry, uniform=lambda: Point(0.5, 0.5)), *parameters)
    return verdicts[0]


def test_hats_cover_the_masses():
    """A point on a hat must be refused. Sampling would need 1e14 draws to show a small gap."""
    grid, rng = np.linspace(1e-6, 1 - 1e-6, 20_001), np.random.default_rng(3)
    for mean in np.geomspace(10, 1e4, 150):
        n = np.ceil(mean / rng.uniform(0, 0.5))
        total = np.ceil(n / rng.uniform(0, 0.5))
        table = total, np.ceil(total * mean / n), n
        assert not accepts(ptrs.poisson, [mean], grid, 1.0)
        assert not accepts(binomial.draw, [n, mean / n], grid, 1.0)
        assert not accepts(hypergeometric.draw, table, 1 + 1e-9, grid)
        assert not any(accepts(hypergeometric.draw, table, grid, side) for side in (0.0, 1.0))


RANDOM = [
    ("marsaglia_tsang", "Gamma", (0.3, 2), stats.gamma(0.3, scale=0.5)),
    ("marsaglia_tsang", "PERT", (1, 2, 6), stats.beta(1.8, 4.2, 1, 5)),
    ("marsaglia_tsang", "StudentT", (1.5, 1, 2), stats.t(1.5, 1, 2)),
    ("marsaglia_tsang", "F", (3, 7), stats.f(3, 7)),
    ("marsaglia_tsang", "InverseGamma", (3, 2), stats.invgamma(3, scale=2)),
    ("inverse_gaussian", "InverseGaussian", (2, 3), stats.invgauss(2 / 3, scale=3)),
    *(("ptrs", "Poisson", (mean,), stats.poisson(mean)) for mean in (0.4, 10, 63.9, 64)),
    ("ptrs", "NegativeBinomial", (3, 0.25), stats.nbinom(3, 0.25)),
    ("hypergeometric", "Hypergeometric", (1e5, 2e4, 7e4), stats.hypergeom(10**5, 20000, 70000)),
    *(
        ("binomial", "Binomial", pair, stats.binom(*pair))
        for pair in [
            (3, 0.5),
            (21, 0.52),
            (47, 0.5),
            (127, 0.5),
            (130, 0.7),
            (300, 0.4),
            (9e8, 7e-8),
        ]
    ),
    ("hypergeometric", "Hypergeometric", (90, 60, 35), stats.hypergeom(90, 60, 35)),
]


@pytest.mark.parametrize(("sampler", "name", "arguments", "reference"), RANDOM)
def test_random_parameters(registry, draw, sampler, name, arguments, reference):
    """The sampler wins, fits (each time 1 false alarm in 1e6), and passes on what is undefined."""
    for position in range(len(arguments)):
        given = list(arguments)
        given[position] = np.where(TURN == 0, float(given[position]), np.nan)
        law = FAMILIES[name](*given)
        assert np.isnan(draw(law, sampler, 64)[1::2]).all()
        x = draw(law, sampler, 1_000_000)[::2]
        edges = np.unique(reference.ppf(np.linspace(0.001, 0.999, 40)))
        edges = edges[reference.sf(edges) > 0]
        seen = np.bincount(np.searchsorted(edges, x))
        expected = np.diff(np.r_[0, reference.cdf(edges), 1]) * len(x)
        assert stats.chisquare(seen, expected).pvalue > 1e-6
    law = FAMILIES[name](*(argument + TURN for argument in arguments))
    assert choose(registry, law).name == sampler


def test_a_large_table_goes_by_alias_unless_order_matters(registry):
    law = FAMILIES["Discrete"](np.arange(1000.0), np.arange(1000.0))
    assert choose(registry, law).name == "alias"
    assert "monotone" in choose(registry, law, prefers=Guarantee.MONOTONE).reasons["alias"]


@pytest.mark.parametrize("name", ["Normal", "LogNormal", "Gamma"])
def test_constant_laws_are_inverted(registry, name):
    assert choose(registry, FAMILIES[name](1.0, 2.0)).name == "inverse"


@pytest.mark.parametrize("limit", [0, 1, 2, 100, 101])
@pytest.mark.parametrize("truth", [lambda x: x, lambda x: np.where(x, 1.0, 0.0)])
def test_retry_makes_as_many_attempts_as_its_limit(registry, limit, truth):
    """Within 5 standard errors, so 1 false alarm in 1e6."""

    def attempt(context):
        u = context.uniform().u
        return truth(u < 0.5), u

    drawn = Context(registry, independent, Address("x")).retry(attempt, limit)
    (x,) = evaluate([as_node(drawn)], {"seed": 1}, 10_000)
    assert not (x >= 0.5).any()
    assert np.isnan(x).mean() == pytest.approx(0.5**limit, abs=0.025)
