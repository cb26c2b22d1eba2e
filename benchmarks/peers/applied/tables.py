"""Tables that the peers of the applied models build once, outside their time."""

import numpy as np
from scipy import stats

from benchmarks import applied as h
from benchmarks.peers.tables import REACH, from_normal, from_score, outcomes

LOG_FLAWS = float(np.log(2e-4)), float(np.log(1e-3))

READING_PIECES = from_normal(stats.t(h.GAUGE_DF))
SHOCK_PIECES = from_normal(stats.t(h.SHOCK_DF, 0, h.SHOCK_SCALE))

_sine = np.polynomial.Chebyshev.interpolate(lambda v: np.sin(np.pi / 2 * v), 13)
SINE = _sine.convert(kind=np.polynomial.Polynomial).coef[::-2].copy()
"""sin(pi v / 2) on [-1, 1] is v times this polynomial in v^2, to 1e-13. It beats a library sine."""

RECORDS = np.column_stack([h.SPEEDS, h.PRICES])
_counts = np.arange(h.TURBINES + 1.0)
RUNNING = outcomes(_counts, stats.binom(h.TURBINES, h.AVAILABILITY).pmf(_counts))

CHOLESKY = np.linalg.cholesky(h.CORRELATION)
_SQUEEZE = 8
SPREAD = _SQUEEZE**2 * 2 / h.COPULA_DF
"""With x a correlated normal and g half the chi-square, the score REACH x / sqrt(x^2 + SPREAD g) is
the Student variable squeezed into the range of the pieces, for one root and no cdf."""


def _score_cdf(score):
    r = np.clip(score / REACH, -0.9995, 0.9995)  # the tails beyond hold 1e-13
    return stats.t(h.COPULA_DF).cdf(_SQUEEZE * r / np.sqrt(1 - r * r))


_laws = [stats.gamma(a, scale=s) for a, s in h.LINES] + [stats.beta(a, b) for a, b in h.RATIOS]
TREATY_PIECES = np.array([from_score(law, _score_cdf) for law in _laws])

HAZARD = (h.AGE / h.LIFE_SCALE) ** h.LIFE_SHAPE
"""A pump fails before its replacement if the exponential behind its life is below this."""
