"""Each family as ppl writes it, as NumPy draws it, and as SciPy names it for UNU.RAN."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.stats import sampling

from benchmarks import workloads as w
from benchmarks.peers.blocks import spread, threaded

SPREAD = 0.2
"""A random parameter is uniform within this share of its fixed value."""


class Case(NamedTuple):
    """`text` has `{}` for the parameter `p`. `draw(rng, p, n)` takes it as a number or an array."""

    text: str
    p: float
    draw: Callable[..., np.ndarray]
    law: Any = None
    whole: bool = False
    clamped: bool = False  # there is no mean to compare otherwise


def _decay(r, n):
    return r.standard_exponential(n)


def _trapezoid(r, p, n):
    return r.random(n) + p * r.random(n)


def _mixture(r, p, n):
    z = r.standard_normal(n)
    return np.where(r.random(n) < 0.7, z, 2 * z + p)


class _Bumps:
    def pdf(self, x):
        return 0.7 * np.exp(-x * x / 2) + 0.15 * np.exp(-((x - 5) ** 2) / 8)


CASES = [
    Case("Uniform(0, {})", 2, lambda r, p, n: r.random(n) * p),
    Case("Exponential({})", 2, lambda r, p, n: _decay(r, n) / p, stats.expon(0, 0.5)),
    Case("Weibull({}, 1)", 1.7, lambda r, p, n: r.weibull(p, n), stats.weibull_min(1.7)),
    Case("Pareto(1, {})", 6, lambda r, p, n: np.exp(_decay(r, n) / p), stats.pareto(6)),
    Case(
        "Cauchy(1, {})",
        2,
        lambda r, p, n: r.standard_cauchy(n) * p + 1,
        stats.cauchy(1, 2),
        clamped=True,
    ),
    Case("Logistic(1, {})", 2, lambda r, p, n: r.logistic(1, p, n), stats.logistic(1, 2)),
    Case(
        "Laplace(1, {})",
        2,
        lambda r, p, n: (_decay(r, n) - _decay(r, n)) * p + 1,
        stats.laplace(1, 2),
    ),
    Case("Gumbel(1, {})", 2, lambda r, p, n: 1 - np.log(_decay(r, n)) * p, stats.gumbel_r(1, 2)),
    Case("Rayleigh({})", 2, lambda r, p, n: np.sqrt(_decay(r, n) * 2) * p, stats.rayleigh(0, 2)),
    Case(
        "GEV(0, 1, {})", 0.1, lambda r, p, n: (_decay(r, n) ** -p - 1) / p, stats.genextreme(-0.1)
    ),
    Case(
        "GPD(0, 1, {})",
        0.1,
        lambda r, p, n: (np.exp(_decay(r, n) * p) - 1) / p,
        stats.genpareto(0.1),
    ),
    Case(
        "LogUniform(1, {})",
        10,
        lambda r, p, n: np.exp(r.random(n) * np.log(p)),
        stats.loguniform(1, 10),
    ),
    Case("Triangular(0, {}, 1)", 0.3, lambda r, p, n: r.triangular(0, p, 1, n), stats.triang(0.3)),
    Case("Trapezoid(0, 1, {0}, {0} + 1)", 3, _trapezoid, stats.trapezoid(0.25, 0.75, 0, 4)),
    Case(
        "Arcsine(0, {})",
        2,
        lambda r, p, n: np.sin(r.random(n) * (np.pi / 2)) ** 2 * p,
        stats.arcsine(0, 2),
    ),
    Case("Normal(1, {})", 2, lambda r, p, n: r.standard_normal(n) * p + 1, stats.norm(1, 2)),
    Case(
        "LogNormal(0, {})",
        0.5,
        lambda r, p, n: np.exp(r.standard_normal(n) * p),
        stats.lognorm(0.5),
    ),
    Case("HalfNormal({})", 2, lambda r, p, n: abs(r.standard_normal(n)) * p, stats.halfnorm(0, 2)),
    Case("Gamma({}, 1)", 2.5, lambda r, p, n: r.standard_gamma(p, n), stats.gamma(2.5)),
    Case("Beta({}, 5)", 2, lambda r, p, n: r.beta(p, 5, n), stats.beta(2, 5)),
    Case(
        "PERT(0, {}, 1)",
        0.3,
        lambda r, p, n: r.beta(1 + 4 * p, 5 - 4 * p, n),
        stats.beta(2.2, 3.8),
    ),
    Case("StudentT({}, 1)", 7, lambda r, p, n: r.standard_t(p, n) + 1, stats.t(7, 1)),
    Case("ChiSquared({})", 5, lambda r, p, n: r.chisquare(p, n), stats.chi2(5)),
    Case("F({}, 14)", 5, lambda r, p, n: r.f(p, 14, n), stats.f(5, 14)),
    Case("InverseGamma({}, 1)", 7, lambda r, p, n: 1 / r.standard_gamma(p, n), stats.invgamma(7)),
    Case("InverseGaussian({}, 1)", 2, lambda r, p, n: r.wald(p, 1, n), stats.invgauss(2)),
    Case("Mixture([Normal(0, 1), Normal({}, 2)], [7, 3])", 5, _mixture, _Bumps()),
    Case("Bernoulli({})", 0.3, lambda r, p, n: r.random(n) < p, stats.bernoulli(0.3)),
    Case("Binomial(100, {})", 0.4, lambda r, p, n: r.binomial(100, p, n), stats.binom(100, 0.4)),
    Case("Poisson({})", 3, lambda r, p, n: r.poisson(p, n), stats.poisson(3)),
    Case("Poisson({})", 100, lambda r, p, n: r.poisson(p, n), stats.poisson(100)),
    Case("Geometric({})", 0.2, lambda r, p, n: r.geometric(p, n), stats.geom(0.2)),
    Case(
        "NegativeBinomial({}, 0.3)",
        5,
        lambda r, p, n: r.negative_binomial(p, 0.3, n),
        stats.nbinom(5, 0.3),
    ),
    Case(
        "Hypergeometric(500, 200, {})",
        100,
        lambda r, p, n: r.hypergeometric(200, 300, p, n),
        stats.hypergeom(500, 200, 100),
        whole=True,
    ),
    Case("DiscreteUniform(0, {})", 100, lambda r, p, n: r.integers(0, p + 1, n), whole=True),
    Case(
        "Discrete([1, 2, 5], [{}, 2, 1])",
        3,
        lambda r, p, n: 1.0 + ((u := r.random(n) * (p + 3)) > p) + 3.0 * (u > p + 2),
    ),
]
EMPIRICAL = Case(
    f"Empirical({w.VALUES.tolist()})", 0, lambda r, _, n: w.VALUES.take(r.integers(0, 1000, n))
)


def _outcomes(case, x):
    x = x.astype(float, copy=False)
    return np.clip(x, -100, 100, out=x) if case.clamped else x


def ways(case, random):
    def generator(rng, n):
        p = np.empty(n)

        def parameter():
            np.multiply(rng.random(out=p), 2 * SPREAD * case.p, out=p)
            np.add(p, (1 - SPREAD) * case.p, out=p)
            return p.astype(np.int64) if case.whole else p

        return lambda: _outcomes(case, case.draw(rng, parameter() if random else case.p, n))

    def unuran(rng, n):
        if hasattr(case.law, "pmf"):
            weights = case.law.pmf(np.arange(case.law.isf(1e-15) + 1))
            law = sampling.DiscreteAliasUrn(weights, random_state=rng)
        else:
            law = sampling.NumericalInversePolynomial(case.law, random_state=rng, **_centre(case))
        return lambda: _outcomes(case, law.rvs(n))

    found = {"generator": threaded(generator, 2**15)}
    if case.law is not None and not random:
        found["UNU.RAN"] = spread(unuran, 2**15)
    return found


def _centre(case):
    return {"center": float(case.law.median())} if hasattr(case.law, "median") else {}
