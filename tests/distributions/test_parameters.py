"""The ways to give parameters, their conventions, and their errors."""

import re
import subprocess
import sys

import mpmath
import numpy as np
import pytest
from scipy import stats

from ppl.distributions import POSITIVE, Formulas, exponential, family
from ppl.errors import ModelError
from ppl.graph.point import Point

U = np.array([1e-9, 0.1, 0.5, 0.9, 1 - 1e-9])
POINT = Point(U, 1 - U)

CONVENTIONS = {
    "Uniform(1, 4)": stats.uniform(1, 3),
    "Exponential(mean=5)": stats.expon(scale=5),
    "Weibull(1.5, 2)": stats.weibull_min(1.5, scale=2),
    "Pareto(2, 5)": stats.pareto(5, scale=2),
    "Pareto(2, 1.5)": stats.pareto(1.5, scale=2),
    "Cauchy(1, 2)": stats.cauchy(1, 2),
    "Logistic(1, 2)": stats.logistic(1, 2),
    "Laplace(1, 2)": stats.laplace(1, 2),
    "Gumbel(1, 2)": stats.gumbel_r(1, 2),
    "Rayleigh(2)": stats.rayleigh(scale=2),
    "GEV(10, 2, 0.2)": stats.genextreme(-0.2, 10, 2),
    "GEV(10, 2, 0.7)": stats.genextreme(-0.7, 10, 2),
    "GEV(10, 2, 1.5)": stats.genextreme(-1.5, 10, 2),
    "GPD(1, 2, 0.2)": stats.genpareto(0.2, 1, 2),
    "LogUniform(2, 50)": stats.loguniform(2, 50),
    "Triangular(1, 2, 5)": stats.triang(0.25, 1, 4),
    "Trapezoid(1, 2, 3, 5)": stats.trapezoid(0.25, 0.5, 1, 4),
    "Arcsine(1, 3)": stats.arcsine(1, 2),
    "LogNormal(1, 0.5)": stats.lognorm(0.5, scale=np.e),
    "HalfNormal(2)": stats.halfnorm(scale=2),
    "Gamma(2, scale=3)": stats.gamma(2, scale=3),
    "Beta(2, 3, 1, 5)": stats.beta(2, 3, 1, 4),
    "PERT(1, 2, 5)": stats.beta(2, 4, 1, 4),
    "StudentT(5, 1, 2)": stats.t(5, 1, 2),
    "StudentT(2)": stats.t(2),
    "ChiSquared(3)": stats.chi2(3),
    "F(3, 7)": stats.f(3, 7),
    "InverseGamma(3, 2)": stats.invgamma(3, scale=2),
    "InverseGaussian(2, 3)": stats.invgauss(2 / 3, scale=3),
    "Bernoulli(0.3)": stats.bernoulli(0.3),
    "Binomial(20, 0.3)": stats.binom(20, 0.3),
    "Poisson(2719.13)": stats.poisson(2719.13),
    "Geometric(0.3)": stats.geom(0.3),
    "NegativeBinomial(2.5, 0.25)": stats.nbinom(2.5, 0.25),
    "Hypergeometric(100, 30, 20)": stats.hypergeom(100, 30, 20),
    "DiscreteUniform(1, 7)": stats.randint(1, 8),
    "Normal(0, 1).truncated(-1, 2)": stats.truncnorm(-1, 2),
    "Normal(0, 1).truncated(-1, 9).truncated(-5, 2)": stats.truncnorm(-1, 2),
    "Cauchy(0, 1).truncated(0, inf)": stats.halfcauchy(),
    "Pareto(1, 1.5).truncated(2, inf)": stats.pareto(1.5, scale=2),
    "Geometric(0.3).truncated(2, inf)": stats.geom(0.3, loc=1),
    "scipy('skewnorm')(4, loc=1)": stats.skewnorm(4, loc=1),
    "scipy('betabinom')(9, 2, 3, loc=1)": stats.betabinom(9, 2, 3, loc=1),
    "scipy('ncf')(9, 12, 0.5)": stats.ncf(9, 12, 0.5),
    "scipy('jf_skew_t')(8, 4)": stats.jf_skew_t(8, 4),
}


@pytest.mark.parametrize("text", CONVENTIONS)
def test_conventions_and_moments_match_scipy(text, law):
    made, reference = law(text), CONVENTIONS[text]
    assert made.quantile(POINT)[1:-1] == pytest.approx(reference.ppf(U[1:-1]), rel=1e-9)
    for ours, theirs in zip(made.moments(), (reference.mean(), reference.std()), strict=True):
        assert ours == (pytest.approx(theirs, rel=1e-8) if np.isfinite(theirs) else None)


@pytest.mark.parametrize(
    ("text", "sf"),
    [
        ("scipy('zipf')(R(4))", lambda x: mpmath.zeta(4, x + 1) / mpmath.zeta(4)),
        ("scipy('zipf')(R(1.3), loc=5)", lambda x: mpmath.zeta(1.3, x - 4) / mpmath.zeta(1.3)),
        ("scipy('betanbinom')(1, R(3), 1)", lambda x: 6 / ((x + 2) * (x + 3) * (x + 4))),
        ("scipy('yulesimon')(R(0.5))", lambda x: x * mpmath.beta(x, 1.5) if x else 1),
        ("scipy('logser')(R(0.99))", lambda x: mpmath.betainc(x + 1, 0, 0, 0.99) / np.log(100)),
    ],
)
def test_quantiles_that_scipy_would_search_for(text, sf, law, drawn):
    v = np.array([0.9, 0.3, 1e-4, 1e-9, 1e-20])
    for x, tail in zip(drawn(law(text), Point(1 - v, v)), v, strict=True):
        slack = np.floor(1e-7 * x)
        with mpmath.workdps(90):
            assert sf(mpmath.mpf(x + slack)) <= tail <= sf(mpmath.mpf(x - 1 - slack))


@pytest.mark.parametrize(
    ("name", "shapes", "loc"),
    [
        ("geninvgauss", (2.3, 1.5), 0),
        ("gausshyper", (13.5, 3, 2.5, 5), 0),
        ("betanbinom", (500, 9000, 4000), 1e7),
        ("betanbinom", (500, 9000, 4000), -1e7),
    ],
)
def test_a_random_scipy_shape_gives_scipys_quantiles(name, shapes, loc, law, drawn):
    made = law(f"scipy('{name}')(R({shapes[0]}), *{shapes[1:]}, loc={loc})")
    expected = getattr(stats, name)(*shapes).ppf(U[1:-1])
    assert drawn(made, Point(U[1:-1], 1 - U[1:-1])) - loc == pytest.approx(expected)


def test_a_quantile_that_scipy_fails_on_is_undefined(law, drawn):
    v = np.array([0.3, 1.2e-16])
    near, far = drawn(law("scipy('geninvgauss')(R(1.6), 1.5)"), Point(1 - v, v))
    assert near == pytest.approx(stats.geninvgauss(1.6, 1.5).isf(0.3))
    assert np.isnan(far) or 40 < far < 70


def test_a_slow_scipy_density_is_interpolated(law):
    x = law("scipy('levy_stable')(1.8, -0.5)").quantile(POINT)[1:-1]
    assert stats.levy_stable.cdf(x, 1.8, -0.5) == pytest.approx(U[1:-1], abs=1e-4)


@pytest.mark.parametrize("name", ["LogNormal", "Gamma", "Beta", "Gumbel", "Weibull"])
@pytest.mark.parametrize("sd", [1e-7, 0.02, 0.4])
def test_mean_and_sd(name, sd, law, drawn):
    made = law(f"{name}(mean=0.3, sd={sd})")
    assert made.moments() == pytest.approx((0.3, sd), rel=1e-7)
    varying = drawn(law(f"{name}(mean=0.3, sd=R({sd}))"), POINT)
    assert varying == pytest.approx(made.quantile(POINT), rel=1e-8)


FORMULAS = "Uniform Weibull Pareto Cauchy Logistic Laplace Gumbel LogUniform Arcsine Normal"
FORMULAS = [*FORMULAS.split(), "LogNormal", "Gamma", "InverseGamma"]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name}(p90=R(0.8), p10=0.2)" for name in FORMULAS),
        *(f"{name}(p10=0.2, p90=0.8)" for name in ["Beta", "InverseGaussian"]),
        *(f"{name}(p10=R(0.2), mode=0.3, p90=0.8)" for name in ["Triangular", "PERT"]),
        "Beta(p10=0.2, p90=0.8, low=-3, high=100)",
    ],
)
def test_percentiles(text, law, drawn):
    for made in law(text), law(text, R=float):
        assert drawn(made, POINT)[[1, 3]] == pytest.approx([0.2, 0.8], rel=1e-7)


def test_a_percentile_may_have_decimals(law):
    assert law("Normal(p2_5=-1.959963985, p97_5=1.959963985)").moments() == pytest.approx((0, 1))


@pytest.mark.parametrize(
    "text",
    [
        "Normal(5, R(0))",
        "Normal(5, R(0)).truncated(5, 6)",
        "Uniform(R(5), 5)",
        "LogUniform(R(5), 5)",
        "Triangular(R(5), 5, 5)",
        "Trapezoid(R(5), 5, 5, 5)",
        "PERT(R(5), 5, 5)",
        "PERT(p10=R(5), mode=5, p90=5)",
        "Beta(2, 3, R(5), 5)",
        "LogNormal(log(5), R(0))",
        "LogNormal(p5=R(5), p95=5)",
        "Gamma(p5=R(5), p95=5)",
        "Gamma(mean=5, sd=R(0))",
        "Weibull(mean=5, sd=R(0))",
        "Beta(mean=5, sd=R(0), low=0, high=9)",
        "Binomial(5, R(1))",
        "DiscreteUniform(R(5), 5)",
        "Hypergeometric(R(5), 5, 5)",
        "Mixture([Normal(0, 1), 5], [R(0), 1])",
    ],
)
def test_zero_width_is_a_constant(text, law, drawn):
    assert drawn(law(text), POINT) == pytest.approx(5, rel=1e-12)
    assert law(text, R=float).moments() == pytest.approx((5, 0))


@pytest.mark.parametrize(
    "text",
    [
        "Normal(0, R(-1))",
        "Normal(R(nan), 1)",
        "Uniform(R(2), 1)",
        "Gamma(R(0), 1)",
        "Bernoulli(R(nan))",
        "Poisson(R(-1))",
        "Binomial(R(2.5), 0.5)",
        "Discrete([1, 2], [R(0), 0])",
        "Discrete([1, 2], [1, R(-1)])",
        "Mixture([0, Normal(0, R(-1))], [1, 1])",
        "Uniform(0, 1).truncated(R(2), 3)",
        "Poisson(3).truncated(R(2.2), 2.8)",
        "scipy('gamma')(R(-1))",
        "density(lambda x: x - R(0.5), 0, 1)",
    ],
)
def test_a_bad_random_parameter_gives_an_undefined_draw(text, law, drawn):
    assert np.isnan(drawn(law(text), POINT)).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Normal(0, -1)", "`sd` of Normal must be finite and not negative, but is -1"),
        ("Normal(nan, 1)", "`mean` of Normal must be finite"),
        ("Normal(0)", "Normal needs `sd`"),
        ("Normal(0, 1, 2)", "at most 2 arguments"),
        ("Normal(0, mean=1)", "given `mean` twice"),
        ("Normal(0, std=1)", r"write Normal\(mean, sd\)"),
        ("Normal([1, 2], 1)", "must be a number, but is a list"),
        ("Normal(Normal(0, 1), 1)", "draw it first"),
        ("Gamma(2, rate=1, scale=1)", "cannot be given by"),
        ("Triangular(3, 2, 5)", "`mode` of Triangular must be at least `low` .3., but is 2"),
        ("Hypergeometric(5, 3, 9)", "`total` of Hypergeometric must be at least `draws`"),
        ("Beta(mean=0.5, sd=0.6)", "`sd` of Beta must be below"),
        ("LogNormal(p5=9, p95=2)", "`p95` of LogNormal must be at least `p5`"),
        ("LogNormal(p5=0, p95=2)", "`p5` of LogNormal must be positive"),
        ("LogNormal(p5=1)", "cannot be given by `p5`"),
        ("Poisson(p5=1, p95=4)", "cannot be given by"),
        ("Beta(p5=0.5, p95=4)", "no Beta was found"),
        ("Beta(p5=R(0.1), p95=0.4)", "constant percentiles only"),
        ("Triangular(p10=1, mode=9, p90=2)", "too far outside"),
        ("Discrete([1, 2], [1])", "2 values but 1 weights"),
        ("Discrete([1, 2], [0, 0])", "must not all be zero"),
        ("Discrete([1, 2], [1, -1])", "entry 2 of `weights`"),
        ("Empirical([])", "one or more numbers"),
        ("Normal(0, 1).truncated(2, 1)", "empty"),
        ("Normal(0, 1).truncated(1, 1)", "empty"),
        ("Uniform(0, 1).truncated(2, 3)", "empty"),
        ("Poisson(3).truncated(2.2, 2.8)", "empty"),
        ("Poisson(0).truncated(1, inf)", "empty"),
        ("Discrete([1, 2, 3], [1, 0, 1]).truncated(2, 2)", "empty"),
        ("Mixture([Uniform(0, 1), 5], [1, 1]).truncated(2, 3)", "empty"),
        ("scipy('skewnrom')(1)", "did you mean `skewnorm`"),
        ("scipy('ttest_ind')(1)", "no univariate distribution"),
        ("scipy('rv_continuous')()", "no univariate distribution"),
        ("scipy('multivariate_normal')()", "no univariate distribution"),
        ("scipy('gamma')(-1)", "does not allow gamma.a=-1"),
    ],
)
def test_errors(text, words, law):
    with pytest.raises(ModelError) as caught:
        law(text)
    assert re.search(words, str(caught.value))


def test_a_law_prints_with_its_parameters_named(law):
    assert str(law("Weibull(2, 1).truncated(0, 3)")) == "Weibull(shape=2, scale=1) truncated [0, 3]"
    assert str(law("Gamma(R(2), scale=4)")) == "Gamma(shape=…, rate=0.25)"


@family(a=POSITIVE, b=POSITIVE)
class DensityOnly(Formulas):
    a: float
    b: float
    support = (0, 1)

    def logpdf(self, x):
        return np.log(self.a * self.b * x ** (self.a - 1) * (1 - x**self.a) ** (self.b - 1))


@family(a=POSITIVE, b=POSITIVE)
class WithQuantile(DensityOnly.make):
    def quantile(self, point):
        return (-np.expm1(-exponential(point) / self.b)) ** (1 / self.a)


@pytest.mark.parametrize("declared", [DensityOnly, WithQuantile])
@pytest.mark.parametrize(
    ("text", "share"), [("K(2, 3)", 1), ("K(R(2), 3)", 1), ("K(2, 3).truncated(0, 0.5)", 37 / 64)]
)
def test_a_declared_family_gets_the_rest(declared, text, share, law, drawn):
    x = drawn(law(text, K=declared), POINT)
    assert -np.expm1(3 * np.log1p(-x * x)) == pytest.approx(share * U, rel=1e-9)
    assert declared(2, 3).moments()[0] == pytest.approx(16 / 35)


def test_a_family_without_a_density_is_refused():
    @family()
    class QuantileOnly(Formulas):
        a: float

        def quantile(self, point):
            return self.a * point.u

    with pytest.raises(ModelError, match="QuantileOnly has no `logpdf`"):
        QuantileOnly(2)


def test_usual_laws_do_not_import_scipy():
    script = (
        "import sys; from ppl.distributions import FAMILIES as F\n"
        "for law in F['Weibull'](2, 1), F['Gamma'](2, 1), F['Poisson'](3):\n"
        "    law.truncated(0, 3).moments(), law.truncated(0, 3).quantile_cost\n"
        "F['LogNormal'](p5=1, p95=9).moments()\n"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
