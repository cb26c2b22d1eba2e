"""Problems with exact answers, from closed forms and SciPy."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import integrate, optimize, stats

DESIGNS = {name: name for name in ("plain", "antithetic", "sobol", "lhs")} | {"automatic": ""}
_RARE_CASES = Path(__file__).parents[2] / "tests" / "cases" / "rare"
Z = stats.norm


@dataclass(frozen=True)
class Problem:
    """`model` ends where options can follow. `truths` are by path: `label@scenario/field/field`."""

    name: str
    model: str
    truths: dict[str, float]
    methods: dict[str, str] = field(default_factory=lambda: DESIGNS)


def _estimate(name: str, inputs: str, query: str, truth: float, **more: str) -> Problem:
    return Problem(name, f"{inputs}\nestimate a = {query}", {"a": truth}, DESIGNS | more)


def _poisson_cvar(mean: float, level: float) -> float:
    q = stats.poisson.ppf(level, mean)
    return float(q + stats.poisson.expect(lambda k: (k - q) * (k > q), (mean,)) / (1 - level))


def _shortest_end(law: Any) -> float:
    """The upper end of the shortest 95% interval, where the density equals that at the lower."""
    below = optimize.brentq(lambda p: np.subtract(*law.pdf(law.ppf([p, p + 0.95]))), 1e-9, 0.049)
    return float(law.ppf(below + 0.95))


def _shortfall(stock: float) -> float:
    """E[min(demand, stock)] for a demand of Normal(100, 20)."""
    z = (stock - 100) / 20
    return float(100 - 20 * (Z.pdf(z) - z * Z.sf(z)))


def _geometric_asian(steps: int) -> float:
    """The undiscounted call at the money, with spot 100, volatility 0.3 and no log drift."""
    sd = 0.3 * math.sqrt((steps + 1) * (2 * steps + 1) / 6) / steps
    return float(100 * (math.exp(sd * sd / 2) * Z.cdf(sd) - 0.5))


U, N, E2 = "u ~ Uniform(0, 1)", "z ~ Normal(0, 1)", "x ~ Exponential(1); y ~ Exponential(1)"
UV, NN = f"{U}; v ~ Uniform(0, 1)", f"{N}; w ~ Normal(0, 1)"
_SHIFT = "importance(z ~ Normal(2.5, 1))"
_PATH = "s[0] = 0; for t in 1..12 { z ~ Normal(0, 1); s[t] = s[t-1] + 0.3 * sqrt(1/12) * z }"
_ISHIGAMI = 1 / 2 + 49 / 8 + math.pi**4 / 50 + math.pi**8 / 1800

ORDINARY = [
    _estimate(
        "smooth mean",
        U,
        "E[exp(u^2)] within 0.2%",
        integrate.quad(lambda u: math.exp(u * u), 0, 1)[0],
        control="control(u^2, mean=1/3)",
    ),
    _estimate("a step just off the grid", U, "P[u < 0.2501] within 1%", 0.2501),
    _estimate("area of a circle", UV, "4 * P[u^2 + v^2 <= 1] within 0.3%", math.pi),
    _estimate("ratio of means", E2, "E[x^2] / E[x + y] within 1%", 1),
    _estimate("zero mean", NN, "E[z * w] within 0.01", 0),
    _estimate(
        "truncated Weibull",
        "x ~ Weibull(2, 1) truncated [0, 3]",
        "E[exp(x^2)] within 10%",
        9 / -math.expm1(-9),
        importance="importance(x ~ Uniform(0, 3))",
    ),
    _estimate("lognormal mean, sigma 2", "x ~ LogNormal(0, 2)", "E[x] within 5%", math.exp(2)),
    _estimate(
        "lognormal mean, sigma 3", "x ~ LogNormal(0, 3)", "E[x] samples 262144", math.exp(4.5)
    ),
    _estimate("Pareto mean, index 2.5", "x ~ Pareto(1, 2.5)", "E[x] within 1%", 5 / 3),
    _estimate("200 skewed samples", "x ~ Gamma(0.5, 1)", "E[x] samples 200", 0.5),
    _estimate(
        "a dozen hits",
        N,
        "P[z > 3.2] samples 16384",
        Z.sf(3.2),
        importance=_SHIFT,
    ),
    _estimate("nearly certain", N, "P[z < 3.7] samples 16384", Z.cdf(3.7)),
    _estimate(
        "a jackpot",
        f"{N}; b ~ Bernoulli(1e-4)",
        "E[z + 1e4 * b] samples 262144",
        1,
    ),
    _estimate(
        "conditional mean",
        E2,
        "E[x | x + y > 5] within 3%",
        37 / 12,
        importance="importance(x ~ Exponential(0.4), y ~ Exponential(0.4))",
    ),
    _estimate("conditional probability", NN, "P[w > z | z > 1.5] within 10%", Z.sf(1.5) / 2),
    _estimate("variance at mean 1e9", "x ~ Normal(1e9, 1)", "Var[x] within 1%", 1),
    _estimate(
        "sd of a lognormal", "x ~ LogNormal(0, 0.5)", "SD[x] within 1%", stats.lognorm(0.5).std()
    ),
    _estimate("covariance", f"{U}; v ~ Uniform(0, u)", "Cov[u, v] within 1%", 1 / 24),
    _estimate(
        "correlation under a copula",
        f"{UV}; couple u, v with GaussianCopula(0.6)",
        "Corr[u, v] within 0.005",
        6 / math.pi * math.asin(0.3),
    ),
    _estimate("median", E2, "Median[x + y] within 0.5%", stats.gamma(2).median()),
    _estimate(
        "99% quantile",
        NN,
        "Quantile[z + w / 2, 0.99] within 1%",
        Z.ppf(0.99) * math.sqrt(1.25),
        importance=_SHIFT,
        control="control(z^3, mean=0)",
    ),
    _estimate(
        "low quantile, 1,000 samples",
        E2,
        "Quantile[x + y, 0.02] samples 1000",
        stats.gamma(2).ppf(0.02),
    ),
    _estimate(
        "quantile beside an atom",
        "x ~ Mixture([0, Exponential(1)], [0.9, 0.1])",
        "Quantile[x, 0.95] within 3%",
        math.log(2),
    ),
    _estimate("conditional quantile", E2, "Quantile[x, 0.9 | x < y] within 2%", math.log(10) / 2),
    _estimate(
        "CVaR",
        NN,
        "CVaR[z + w / 2, 0.99] within 1%",
        Z.pdf(Z.ppf(0.99)) * 100 * math.sqrt(1.25),
        importance=_SHIFT,
    ),
    _estimate(
        "CVaR of counts", "n ~ Poisson(3)", "CVaR[n, 0.95] within 1%", _poisson_cvar(3, 0.95)
    ),
    _estimate(
        "CVaR of a Pareto loss", "x ~ Pareto(1, 3)", "CVaR[x, 0.99] within 5%", 1.5 * 100 ** (1 / 3)
    ),
    _estimate(
        "quantile less mean",
        E2,
        "Quantile[x + y, 0.95] - E[x + y] within 1%",
        stats.gamma(2).ppf(0.95) - 2,
    ),
    _estimate(
        "12-step option",
        _PATH,
        "E[max(100 * exp(mean(s[1..12])) - 100, 0)] within 1%",
        _geometric_asian(12),
        control="control(s[12], mean=0)",
    ),
    Problem(
        "12-step option, to 0.03%",
        f"{_PATH}\nestimate a = E[max(100 * exp(mean(s[1..12])) - 100, 0)] within 0.03%",
        {"a": _geometric_asian(12)},
        {"automatic": ""},
    ),
    _estimate(
        "random sum",
        "n ~ Poisson(3); for i in 1..n { c[i] ~ Gamma(2, 0.5) }",
        "E[sum(c)] within 0.7%",
        12,
    ),
    _estimate(
        "rough in 5 dimensions",
        "for i in 1..5 { u[i] ~ Uniform(0, 1) }",
        "E[sin(2000 * pi * sum(u))] within 0.004",
        0,
    ),
    _estimate(
        "least of 50", "for i in 1..50 { x[i] ~ Exponential(1) }", "E[min(x)] within 1.5%", 1 / 50
    ),
    Problem(
        "scenario difference",
        "stock = 100; d ~ Normal(100, 20); scenario lean { stock = 95 }\n"
        "estimate a = E[min(d, stock)] samples 16384",
        {"a@lean/difference": _shortfall(95) - _shortfall(100)},
    ),
    Problem(
        "describe",
        f"{E2}\ndescribe a = x + y samples 32768",
        {
            "a/mean": 2,
            "a/sd": math.sqrt(2),
            "a/percentiles/1": stats.gamma(2).ppf(0.01),
            "a/symmetric/to": stats.gamma(2).ppf(0.975),
        },
    ),
    Problem(
        "shortest interval",
        f"{NN}\ndescribe a = z + w samples 32768",
        {"a/shortest/from": -Z.ppf(0.975) * math.sqrt(2)},
    ),
    Problem(
        "shortest interval, skewed",
        "x ~ Gamma(6, 1)\ndescribe a = x samples 524288",
        {"a/shortest/to": _shortest_end(stats.gamma(6))},
    ),
    Problem(
        "sensitivity",
        "x ~ Uniform(-pi, pi); y ~ Uniform(-pi, pi); z ~ Uniform(-pi, pi)\n"
        "sensitivity a = sin(x) + 7 * sin(y)^2 + 0.1 * z^4 * sin(x) within 0.02",
        {
            "a/first/y": 49 / 8 / _ISHIGAMI,
            "a/total/z": 8 * math.pi**8 / 22500 / _ISHIGAMI,
            "a/rank/y": 0,
        },
    ),
]


def rare() -> Iterator[Problem]:
    """The rare-event cases of the test suite, under the automatic choice."""
    for path in sorted(_RARE_CASES.glob("*.mc")):
        text = path.read_text(encoding="utf-8")
        truths = {name: float(x) for name, x in re.findall(r"^#\? (\S+) = (\S+)", text, re.M)}
        if truths:
            yield Problem(f"rare: {path.stem}", text, truths, {"automatic": ""})
