"""Tables that the peers build once, outside their time."""

import numpy as np
from scipy import interpolate, special, stats

from benchmarks.workloads import PARTS, TASKS, VALUES, WEIGHTS

REACH, PIECES = 8.5, 1024
GAMMA, BETA = stats.gamma(2.5), stats.beta(2, 5)


def alias(weights):
    """Walker's table: outcome i stays with probability `keep[i]`, or becomes `other[i]`."""
    keep, other = weights * len(weights) / weights.sum(), np.arange(len(weights))
    small, large = list(np.flatnonzero(keep < 1)), list(np.flatnonzero(keep >= 1))
    while small and large:
        low, high = small.pop(), large.pop()
        other[low] = high
        keep[high] -= 1 - keep[low]
        (small if keep[high] < 1 else large).append(high)
    return keep, other


def outcomes(values, weights):
    """With v = u * size and i = floor(v), the outcome is `pairs[2 * i + (v >= cut[i])]`."""
    keep, other = alias(weights)
    return keep + np.arange(len(keep)), np.column_stack([values, values[other]]).ravel()


def from_score(law, cdf):
    """Cubic pieces from a symmetric score straight to the law's value, which saves its `cdf`."""
    z = np.linspace(-REACH, REACH, PIECES + 1)
    values = np.where(z < 0, law.ppf(cdf(z)), law.isf(cdf(-z)))
    return np.ascontiguousarray(interpolate.CubicSpline(np.arange(PIECES + 1), values).c.T)


def from_normal(law):
    return from_score(law, special.ndtr)


def ziggurat(density, inverse, edge, area):
    """The right edges and heights of 256 layers (Marsaglia and Tsang, 2000)."""
    edges = [area / density(edge), edge]
    while len(edges) < 256:
        edges.append(inverse(density(edges[-1]) + area / edges[-1]))
    edges = np.array([*edges, 0.0])
    return edges, density(edges)


TABLE = outcomes(VALUES, WEIGHTS)
COUNTS = outcomes(np.arange(160), stats.poisson(50).pmf(np.arange(160)))
GAMMA_PIECES, BETA_PIECES = from_normal(GAMMA), from_normal(BETA)


def pert(low, mode, high):
    peak = (mode - low) / (high - low)
    return stats.beta(1 + 4 * peak, 5 - 4 * peak, low, high - low)


PERT_PIECES = np.array([[from_normal(pert(*task)) for task in chain[::2]] for chain in TASKS])
LOG_PARTS = np.stack([1 / PARTS[..., 0], np.log(PARTS[..., 1])], axis=-1)
"""A part's log life is the first times the log of an exponential, plus the second."""
