"""Quantiles against distribution functions in mpmath, from 1e-300 to 1 - 1e-300."""

import mpmath as mp
import numpy as np
import pytest

from ppl.graph.point import Point

SMALL = np.append([1e-300, 3e-170, 1e-40, 2.0**-53], 0.49 * np.geomspace(1e-15, 1, 14))
SMALL = np.append(SMALL, [0.07, 0.13, 0.26, 0.37])


@pytest.fixture(autouse=True)
def digits():
    with mp.workdps(40):
        yield


def within(low, high, cdf, sf=None):
    """Tails for any x. With no `sf` the cdf is subtracted from 1, in enough digits."""

    def exact(function):
        def value(x):
            with mp.workdps(350):
                return function(mp.mpf(x))

        return value

    lower = (lambda x: cdf(mp.mpf(x))) if sf else exact(cdf)
    upper = (lambda x: sf(mp.mpf(x))) if sf else exact(lambda x: 1 - cdf(x))
    return (
        lambda x: 0 if x < low else 1 if x >= high else lower(x),
        lambda x: 1 if x < low else 0 if x >= high else upper(x),
    )


def gamma_tails(a, change=lambda x: x):
    return (
        lambda x: mp.gammainc(a, 0, change(x), regularized=True),
        lambda x: mp.gammainc(a, change(x), mp.inf, regularized=True),
    )


def beta_tails(a, b, odds=lambda x: x / (1 - x)):
    return (
        lambda x: mp.betainc(a, b, 0, odds(x) / (1 + odds(x)), regularized=True),
        lambda x: (
            mp.betainc(b, a, 0, 1 / (1 + odds(x)), regularized=True)
            if odds(x) > 1e-10
            else mp.betainc(a, b, odds(x) / (1 + odds(x)), 1, regularized=True)
        ),
    )


def student(df):
    def cdf(x):
        half = mp.betainc(df / 2, 0.5, 0, df / (df + x * x), regularized=True) / 2
        return half if x < 0 else 1 - half

    return within(-inf, inf, cdf, lambda x: cdf(-x))


def cut(low, high, sf):
    """A truncation, from the upper tail of the whole law."""
    return within(
        low, high, lambda x: (sf(mp.mpf(low)) - sf(x)) / (sf(mp.mpf(low)) - sf(mp.mpf(high)))
    )


def poisson(mean, low=0):
    def beyond(x):
        return mp.gammainc(mp.floor(x) + 1, 0, mean, regularized=True) if x >= 0 else 1

    return within(low, inf, lambda x: 1 - beyond(x) / beyond(low - 1))


def failures(r, p):
    return within(
        0,
        inf,
        lambda x: mp.betainc(r, mp.floor(x) + 1, 0, p, regularized=True),
        lambda x: mp.betainc(mp.floor(x) + 1, r, 0, 1 - mp.mpf(p), regularized=True),
    )


def summed(masses):
    def total(counted):
        return lambda x: mp.fsum(mass(k) for k in range(size) if counted(k, x))

    size, mass = masses
    return total(lambda k, x: k <= x), total(lambda k, x: k > x)


def wald(x):
    root = mp.sqrt(3 / x)
    return mp.ncdf(root * (x / 2 - 1)) + mp.exp(3) * mp.ncdf(-root * (x / 2 + 1))


def trapezoid(x):
    return x**2 / 6 if x < 1 else (2 * x - 1) / 6 if x < 2 else 1 - (5 - x) ** 2 / 18


def bumps(x):
    return (mp.ncdf(x) + 2 * mp.ncdf((x - 50) / 2)) / 3


inf = np.inf
choose = mp.binomial
# `R(...)` marks the parameter that is also tried as a random one.
LAWS = {
    "Uniform(R(-1), 0)": within(-1, 0, lambda x: x + 1),
    "Exponential(R(2))": within(0, inf, lambda x: 1 - mp.exp(-2 * x)),
    "Weibull(R(1.5), 2)": within(0, inf, lambda x: 1 - mp.exp(-((x / 2) ** 1.5))),
    "Pareto(2, R(5))": within(2, inf, lambda x: 1 - (2 / x) ** 5),
    "Cauchy(1, R(2))": within(-inf, inf, lambda x: 0.5 + mp.atan((x - 1) / 2) / mp.pi),
    "Logistic(R(1), 2)": within(-inf, inf, lambda x: 1 / (1 + mp.exp((1 - x) / 2))),
    "Laplace(0, R(1))": within(-inf, inf, lambda x: mp.exp(x) / 2 if x < 0 else 1 - mp.exp(-x) / 2),
    "Gumbel(R(1), 2)": within(-inf, inf, lambda x: mp.exp(-mp.exp((1 - x) / 2))),
    "Rayleigh(R(2))": within(0, inf, lambda x: 1 - mp.exp(-x * x / 8)),
    "GEV(0, 1, R(0.25))": within(-4, inf, lambda x: mp.exp(-((1 + x / 4) ** -4))),
    "GEV(0, 1, R(-0.5))": within(-inf, 2, lambda x: mp.exp(-((1 - x / 2) ** 2))),
    "GPD(0, 1, R(-0.5))": within(0, 2, lambda x: 1 - (1 - x / 2) ** 2),
    "GPD(0, 1, R(0))": within(0, inf, lambda x: 1 - mp.exp(-x)),
    "LogUniform(R(1), 100)": within(1, 100, lambda x: mp.log(x) / mp.log(100)),
    "Triangular(0, R(0), 1)": within(0, 1, lambda x: 1 - (1 - x) ** 2),
    "Trapezoid(0, R(1), 2, 5)": within(0, 5, trapezoid),
    "Arcsine(R(-1), 0)": within(-1, 0, lambda x: 2 / mp.pi * mp.asin(mp.sqrt(x + 1))),
    "Normal(R(1), 2)": within(-inf, inf, lambda x: mp.ncdf(x, 1, 2)),
    "LogNormal(0, R(2))": within(0, inf, lambda x: mp.ncdf(mp.log(x) / 2)),
    "HalfNormal(R(1))": within(0, inf, lambda x: mp.erf(x / mp.sqrt(2))),
    "Gamma(R(2), 4)": within(0, inf, *gamma_tails(2, lambda x: 4 * x)),
    "Gamma(R(0.001), 1)": within(0, inf, *gamma_tails(0.001)),
    "Gamma(R(3000), 1)": within(0, inf, *gamma_tails(3000)),
    "ChiSquared(R(1))": within(0, inf, *gamma_tails(0.5, lambda x: x / 2)),
    "InverseGamma(R(3), 2)": within(0, inf, *gamma_tails(3, lambda x: 2 / x)[::-1]),
    "Beta(R(2.5), 3)": within(0, 1, *beta_tails(2.5, 3)),
    "Beta(R(0.5), 0.5)": within(0, 1, *beta_tails(0.5, 0.5)),
    "Beta(R(1e-4), 1e-4)": within(0, 1, *beta_tails(1e-4, 1e-4)),
    "PERT(0, R(1), 4)": within(0, 4, *beta_tails(2, 4, lambda x: x / (4 - x))),
    "StudentT(R(3))": student(3),
    "StudentT(R(1.1))": student(1.1),
    "F(R(3), 7)": within(0, inf, *beta_tails(1.5, 3.5, lambda x: 3 * x / 7)),
    "InverseGaussian(R(2), 3)": within(0, inf, wald),
    "Bernoulli(R(1e-20))": within(0, 1, lambda x: 1 - mp.mpf(1e-20)),
    "Binomial(R(20), 0.25)": summed((21, lambda k: choose(20, k) * 3 ** (20 - k) / 4**20)),
    "Hypergeometric(R(50), 30, 25)": summed(
        (26, lambda k: choose(30, k) * choose(20, 25 - k) / choose(50, 25))
    ),
    "Poisson(R(3))": poisson(3),
    "Geometric(R(1e-9))": within(1, inf, lambda x: 1 - (1 - mp.mpf(1e-9)) ** mp.floor(x)),
    "NegativeBinomial(R(3), 0.25)": failures(3, 0.25),
    "NegativeBinomial(2, 2**-20)": within(
        0,
        inf,
        lambda x: 1 - (1 - mp.mpf(2) ** -20) ** (int(x) + 1) * (1 + (int(x) + 1) / mp.mpf(2**20)),
    ),
    "DiscreteUniform(R(-2), 4)": within(-2, 4, lambda x: (mp.floor(x) + 3) / 7),
    "Discrete([3, 0, 1, 0, 2], [R(1e-30), 1, 0, 2, 1])": summed(
        (4, [0.75, 0, 0.25, 2.5e-31].__getitem__)
    ),
    "Discrete([R(3), 0, 1, 2], [1e-30, 3, 0, 1])": summed(
        (4, [0.75, 0, 0.25, 2.5e-31].__getitem__)
    ),
    "Mixture([Normal(R(0), 1), Normal(50, 2)], [1, 2])": within(-inf, inf, bumps),
    "Mixture([0, Exponential(1), 2], [R(2), 1, 1])": within(
        0, inf, lambda x: (3 + (x >= 2) - mp.exp(-x)) / 4
    ),
    "Weibull(R(2), 1).truncated(0, 3)": cut(0, 3, lambda x: mp.exp(-x * x)),
    "Weibull(2, 1).truncated(R(30), inf)": cut(30, inf, lambda x: mp.exp(-x * x)),
    "Normal(R(0), 1).truncated(0, inf)": cut(0, inf, lambda x: mp.ncdf(-x)),
    "Normal(0, 1).truncated(R(100), 101)": cut(100, 101, lambda x: mp.ncdf(-x)),
    "Normal(5, 2).truncated(0, R(1e-12))": cut(0, 1e-12, lambda x: mp.ncdf((5 - x) / 2)),
    "Gamma(3, 1).truncated(R(800), inf)": cut(
        800, inf, lambda x: x < inf and (x * x + 2 * x + 2) * mp.exp(-x)
    ),
    "Uniform(-1e12, R(1e12)).truncated(0.25, 2)": cut(0.25, 2, lambda x: -x),
    "Poisson(3).truncated(R(39.5), inf)": poisson(3, 40),
    "Poisson(R(3)).truncated(400, inf)": poisson(3, 400),
    "Mixture([0, Normal(0, 1), Normal(1, 1)], [5, 1, 1]).truncated(50, inf)": cut(
        50, inf, lambda x: mp.ncdf(-x) + mp.ncdf(1 - x)
    ),
    "scipy('gamma')(R(2), scale=0.25)": within(0, inf, *gamma_tails(2, lambda x: 4 * x)),
    "scipy('poisson')(3)": poisson(3),
    "density(lambda x: exp(-x*x/2) + exp(-(x - 50)**2/8), -inf, inf)": within(-inf, inf, bumps),
    "density(lambda x: x**2999 * exp(-x), 0, inf)": within(0, inf, *gamma_tails(3000)),
    "density(lambda x: 1 / sqrt(x * (1 - x)), 0, 1)": within(0, 1, *beta_tails(0.5, 0.5)),
    "density(lambda x: (3 + x*x)**-2, -inf, inf)": student(3),
    "density(lambda x: x * x, -1, 1)": within(-1, 1, lambda x: (x**3 + 1) / 2),
    "density(lambda x: -1e200 * x, 0, inf, True)": within(0, inf, lambda x: 1 - mp.exp(-1e200 * x)),
}


@pytest.mark.parametrize("text", LAWS)
def test_constant_parameters(text, law, tails, drawn, assert_inverts):
    made, point = law(text, R=float), tails(SMALL)
    x = drawn(made, point)
    assert_inverts(x, point, *LAWS[text])
    assert made.support[0] <= x.min() and x.max() <= made.support[1]


@pytest.mark.parametrize("text", [text for text in LAWS if "R(" in text])
def test_random_parameters(text, law, tails, drawn, assert_inverts):
    made, point = law(text), tails(SMALL[1::3])
    assert made.operands
    assert_inverts(drawn(made, point), point, *LAWS[text], tolerance=1e-8)


@pytest.mark.parametrize("text", LAWS)
def test_both_tails_keep_their_digits(text, law, tails):
    made = law(text, R=float)
    cdf, sf = LAWS[text]
    for x in made.quantile(tails([1e-100, 1e-5, 0.3])):
        give = 0 if made.discrete else 8 * float(np.spacing(abs(x))) + 1e-305
        assert cdf(x - give) * (1 - 1e-10) <= made.cdf(x) <= cdf(x + give) * (1 + 1e-10)
        assert sf(x + give) * (1 - 1e-10) <= made.sf(x) <= sf(x - give) * (1 + 1e-10)


@pytest.mark.parametrize("text", [text for text in LAWS if "Mixture([0" not in text])
def test_the_density_is_the_slope_of_the_cdf(text, law):
    made, cdf = law(text, R=float), LAWS[text][0]
    x = 0.4 if "1e-4" in text else made.quantile(Point(0.8, 0.2))
    step = mp.mpf(abs(x) or 1) * 1e-13
    before = cdf(x - 0.5) if made.discrete else cdf(x - step)
    expected = cdf(x) - before if made.discrete else (cdf(x + step) - before) / (2 * step)
    assert np.exp(made.logpdf(x)) == pytest.approx(float(expected), rel=1e-8)


@pytest.mark.parametrize("varying", [False, True])
def test_huge_counts_match_their_edgeworth_series(varying, law, tails, drawn):
    point = tails([1e-200, 1e-12, 0.001, 0.3])
    z = point.z
    for text, mean, variance, third in [
        ("Poisson(R(1e12))", 1e12, 1e12, 1e12),
        ("Binomial(R(1e14), 0.25)", 2.5e13, 1.875e13, 0.9375e13),
    ]:
        x = drawn(law(text) if varying else law(text, R=float), point)
        expected = mean + np.sqrt(variance) * z + third / variance * (z * z - 1) / 6
        assert (x == np.rint(x)).all()
        assert abs(x - expected).max() < 0.6
