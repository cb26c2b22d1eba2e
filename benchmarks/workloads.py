"""The whole models. Each module of peers has a function of the same name for each."""

from statistics import NormalDist

import numpy as np

_rng = np.random.default_rng(0)
VALUES, WEIGHTS = np.sort(_rng.uniform(0, 100, 1000)), _rng.exponential(size=1000)

STEPS = 64
DRIFT, VOLATILITY, DISCOUNT = (0.05 - 0.2**2 / 2) / STEPS, 0.2 / STEPS**0.5, float(np.exp(-0.05))

CUSTOMERS = 100

EXPOSURES = _rng.uniform(1, 10, 100)
THRESHOLDS = np.array([NormalDist().inv_cdf(p) for p in _rng.uniform(0.005, 0.05, 100)])

# The low end, mode and high end of 8 tasks in each of 3 parallel chains. Every other one is PERT.
TASKS = np.cumsum(_rng.uniform([2, 0.5, 2], [10, 3, 9], (3, 8, 3)), axis=2).round(1)
_TASKS = "\n".join(
    f"t{i}{j} ~ {'Triangular' if j % 2 else 'PERT'}{tuple(TASKS[i, j].tolist())}"
    for i, j in np.ndindex(3, 8)
)

# The shape and scale of both parts in each of 5 redundant pairs.
PARTS = _rng.uniform([0.8, 50], [3.5, 200], (5, 2, 2)).round(2)
_PARTS = "\n".join(f"p{i}{j} ~ Weibull{tuple(PARTS[i, j].tolist())}" for i, j in np.ndindex(5, 2))

BAND = 4

MODELS = {
    "weibull": "x ~ Weibull(2, 1) truncated [0, 3]; y = exp(x^2)",
    "borehole": """
        rw ~ Normal(0.1, 0.0161812); r ~ LogNormal(7.71, 1.0056)
        tu ~ Uniform(63070, 115600); hu ~ Uniform(990, 1110)
        tl ~ Uniform(63.1, 116); hl ~ Uniform(700, 820)
        length ~ Uniform(1120, 1680); kw ~ Uniform(9855, 12045)
        g = log(r / abs(rw))
        y = 2 * pi * tu * (hu - hl) / (g * (1 + tu / tl) + 2 * length * tu / (rw^2 * kw))
    """,
    "table": f"y ~ Discrete({VALUES.tolist()}, {WEIGHTS.tolist()})",
    "copula": """
        a ~ Gamma(2.5, 1); b ~ Beta(2, 5)
        couple a, b with GaussianCopula(0.6)
        y = a * b
    """,
    "asian": f"""
        s[0] = 100
        for t in 1..{STEPS} {{
          z ~ Normal(0, 1)
          s[t] = s[t-1] * exp({DRIFT} + {VOLATILITY} * z)
        }}
        y = {DISCOUNT} * max(mean(s[1..{STEPS}]) - 100, 0)
    """,
    "claims": """
        n ~ Poisson(50)
        for i in 1..n { loss[i] ~ LogNormal(0, 1) }
        y = max(sum(loss) - 90, 0)
    """,
    "queue": f"""
        wait[0] = 0
        for i in 1..{CUSTOMERS} {{
          gap ~ Exponential(1)
          service ~ LogNormal(-0.4, 0.5)
          wait[i] = max(wait[i-1] + service - gap, 0)
        }}
        y = mean(wait[1..{CUSTOMERS}])
    """,
    "credit": f"""
        exposure = {EXPOSURES.tolist()}
        threshold = {THRESHOLDS.tolist()}
        market ~ Normal(0, 1)
        for i in 1..{len(EXPOSURES)} {{
          own ~ Normal(0, 1)
          loss[i] = exposure[i] * (0.6 * market + 0.8 * own < threshold[i])
        }}
        y = max(sum(loss) - 30, 0)
    """,
    "project": f"""{_TASKS}
        y = max({", ".join(" + ".join(f"t{i}{j}" for j in range(8)) for i in range(3))})
    """,
    "system": f"""{_PARTS}
        y = min({", ".join(f"max(p{i}0, p{i}1)" for i in range(5))})
    """,
    "walk": f"""
        x[0] = 0
        for t in 1..inf {{ z ~ Normal(0, 1); x[t] = x[t-1] + z }} until abs(x[t]) > {BAND}
        y = len(x) - 1
    """,
}
TITLES = {
    "weibull": "Truncated Weibull",
    "borehole": "Borehole, 8 inputs",
    "table": "Table of 1,000 outcomes",
    "copula": "Gaussian copula, gamma and beta",
    "asian": "Asian option, 64 steps",
    "claims": "Poisson(50) sum of lognormals",
    "queue": "Queue of 100 customers",
    "credit": "Credit portfolio of 100 loans",
}
LATER = {
    "project": "Schedule of 24 PERT and triangular tasks",
    "system": "System of 10 Weibull parts",
    "walk": "Walk until it leaves a band",
}
"""Models that were written after the first eight, and tuned to in their turn."""


def model(name: str, query: str = "estimate E[y] plain", models: dict[str, str] = MODELS) -> str:
    return f"{models[name]}\n{query}"
