"""The search for rejection's bound, and what it refuses."""

import numpy as np
import pytest
from ppl_plugins import rejection
from scipy import stats

from ppl.distributions import density_law
from ppl.errors import Source, Span
from ppl.graph.lanes import SAMPLE
from ppl.planner.choice import ask
from ppl.plugin import FAMILIES, Decline, ModelError, Options, astype

Beta, Cauchy, Exponential, Gamma, Geometric, Normal, Poisson, Uniform = (
    FAMILIES[name]
    for name in [
        "Beta",
        "Cauchy",
        "Exponential",
        "Gamma",
        "Geometric",
        "Normal",
        "Poisson",
        "Uniform",
    ]
)
TURN = astype(SAMPLE, "float64") % 2


def via(*args, **kwargs):
    return Options("rejection", Span(Source("test", ""), 0, 0), args, kwargs)


def density(formula, low=-np.inf, high=np.inf):
    return density_law(formula, low, high, logarithm=False, text="f")


def spiked(mass, width):
    return FAMILIES["Mixture"]([Uniform(0, 1), Normal(0.3137, width)], [1 - mass, mass])


@pytest.mark.parametrize(
    ("law", "proposal", "exact"),
    [
        (
            density(lambda x: np.exp(-x * x / 2), 0, np.inf),
            Exponential(1),
            np.sqrt(2 * np.e / np.pi),
        ),
        (density(lambda x: 1e-200 * x * (1 - x), 0, 1), None, 1.5),
        (density(lambda x: np.where(x < 0.25, 5.0, 1.0), 0, 1), Uniform(0, 1), 2.5),
        (density(lambda x: np.exp(-x) * -np.expm1(-x), 0, np.inf), Exponential(1), 2),
        (Normal(0, 1), Cauchy(0, 1), np.sqrt(2 * np.pi / np.e)),
        (Normal(1e9, 1), Normal(1e9, 2), 2),
        (Normal(0, 1e-100), Normal(0, 1e-100), 1),
        (Normal(0, 1).truncated(40, np.inf), Exponential(40).truncated(40, np.inf), 1.000624),
        (Beta(0.5, 0.5), FAMILIES["Arcsine"](0, 1), 1),
        (Beta(2, 2, 0.1, 0.7), FAMILIES["Triangular"](0.1, 0.4, 0.7), 1.5),
        (Gamma(0.5, 2), Gamma(0.5, 1), np.sqrt(2)),
        (spiked(1e-6, 1e-8), Uniform(0, 1), 1 + 100 / np.sqrt(2 * np.pi)),
        (Poisson(3), Poisson(4), np.e),
        (Poisson(1e12), Geometric(1e-12).truncated(1e12 - 1e8, 1e12 + 1e8), 79.788456),
    ],
    ids=str,
)
def test_the_bound_is_just_above_the_true_one(registry, law, proposal, exact):
    offer = ask(registry, "rejection", law, via(proposal) if proposal else via())
    assert 1 <= offer.details()["bound"] / exact <= 1.003


@pytest.mark.parametrize(
    ("law", "options", "message"),
    [
        (Cauchy(0, 1), via(Normal(0, 1)), "no bound"),
        (Normal(0, 1), via(Normal(0, 0.999)), "tail"),
        (Normal(0.01, 1), via(Normal(0, 1)), "upper tail"),
        (Gamma(1.1, 1), via(Exponential(1)), "upper tail"),
        (Normal(0, 1), via(Exponential(1)), "does not cover"),
        (Normal(0, 1), via(Uniform(-9, 9)), "does not cover"),
        (Uniform(0, 1), via(FAMILIES["Triangular"](0, 0.5, 1)), "no bound"),
        (Beta(0.9, 1), via(), "no bound"),
        (Beta(1, 0.9), via(), "no bound"),
        (density(lambda x: abs(x - 0.3) ** -0.1, 0, 1), via(), "no bound"),
        (density(lambda x: -np.log(abs(x)), -1, 1), via(), "no bound"),
        (spiked(1e-3, 1e-10), via(Uniform(0, 1)), "spike"),
        (Normal(0, 1), via(Normal(0, 1e6)), "hardly any"),
        (Poisson(3), via(Geometric(0.2)), "does not cover the density at 0"),
        (Geometric(0.2), via(Poisson(9)), "tail"),
        (Poisson(3), via(Exponential(1)), "must be discrete"),
        (Beta(2, 2), via(bound=1.49), "bound 1.49 is too small"),
        (Beta(2, 2), via(bound=0.5), "from 1"),
        (Beta(2, 2), via(envelope=1.0), "takes a `proposal`"),
        (Normal(0, 1), via(), "needs a distribution"),
        (Normal(TURN, 1), via(Cauchy(0, 1)), "random"),
    ],
)
def test_an_envelope_that_fails_is_refused(registry, law, options, message):
    with pytest.raises(ModelError, match=message):
        ask(registry, "rejection", law, options)


def test_it_is_never_chosen_unasked(registry):
    assert isinstance(ask(registry, "rejection", Beta(2, 2)), Decline)


def test_an_exact_bound_is_kept(draw):
    x = draw(Beta(2, 2), "rejection", via=via(bound=1.5))
    assert stats.kstest(x, stats.beta(2, 2).cdf).pvalue > 1e-6


def test_draws_that_underflow_are_not_lost(draw):
    x = draw(Gamma(0.001, 2), "rejection", via=via(Gamma(0.001, 1)))
    assert stats.binomtest((x < 1e-100).sum(), len(x), stats.gamma.cdf(2e-100, 0.001)).pvalue > 1e-6


def test_a_ratio_above_the_bound_undefines_the_draw(draw, monkeypatch):
    monkeypatch.setattr(rejection, "HEADROOM", 0.9)
    x = draw(Beta(2, 2), "rejection", via=via())
    assert np.isnan(x).any() and np.nanmax(6 * x * (1 - x)) <= 1.351


def test_random_parameters_are_checked_where_the_proposal_never_goes(draw):
    x = draw(Uniform(0, 1 + TURN), "rejection", via=via(Uniform(0, 1), bound=2.0))
    assert stats.kstest(x[::2], "uniform").pvalue > 1e-6
    assert np.isnan(x[1::2]).any()
