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


def model(name: str, query: str = "estimate E[y] plain") -> str:
    return f"{MODELS[name]}\n{query}"
