"""The README's example as a `scipy.stats` script. It prints JSON shaped like ppl's."""

import json

import numpy as np
from scipy import stats

u = np.random.default_rng(1).random(500_000)
law = stats.weibull_min(2)
pairs = (np.exp(law.ppf(u * law.cdf(3)) ** 2) + np.exp(law.ppf((1 - u) * law.cdf(3)) ** 2)) / 2
print(json.dumps({"results": [{"value": pairs.mean(), "stderr": stats.sem(pairs)}]}))
