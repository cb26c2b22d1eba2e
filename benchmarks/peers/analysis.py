"""Percentiles in NumPy, and Sobol indices in SciPy."""

import itertools

import numpy as np
from scipy import stats

from benchmarks.peers.blocks import fill, pool
from benchmarks.timing import CORES, Answer, timed

LEVELS = np.array([1, 2.5, 5, 10, 20, 25, 50, 75, 80, 90, 95, 97.5, 99])


def _outcome(rng, y):
    rng.standard_normal(out=y)
    y += 10
    y *= rng.random(len(y))
    y += rng.standard_exponential(len(y))


def _by_sorting(y):
    """NumPy's vector sort, a part to each core, can beat selecting thirteen ranks."""
    cuts = [len(y) * k // CORES for k in range(CORES + 1)]
    for start, cut in itertools.pairwise(cuts[:-1]):
        y[start:].partition(cut - start)
    list(pool.map(np.ndarray.sort, np.split(y, cuts[1:-1])))
    return y[(LEVELS / 100 * len(y)).astype(int)]


def describe(n, percentiles):
    """Mean, sd and percentiles. The answer is the median."""
    y = np.empty(n)
    fill([y], _outcome)
    parts = np.array_split(y, CORES)
    Answer.of(*np.sum(list(pool.map(lambda part: (part.sum(), part @ part), parts)), 0), n)
    low, median, high = percentiles(y)[5:8]
    return Answer(median, (high - low) / np.sqrt(n))  # with the density taken from the quartiles


DESCRIBE = {
    "percentile": lambda n: timed(
        lambda: describe(n, lambda y: np.percentile(y, LEVELS, overwrite_input=True)), n
    ),
    "threaded sort": lambda n: timed(lambda: describe(n, _by_sorting), n),
}


def ishigami(n):
    def function(x):
        return np.sin(x[0]) * (1 + 0.1 * np.square(np.square(x[2]))) + 7 * np.sin(x[1]) ** 2

    return stats.sobol_indices(
        func=function, n=n, dists=[stats.uniform(-np.pi, 2 * np.pi)] * 3, rng=1
    )


def half_width(indices):
    """Of the widest 95% interval of SciPy's bootstrap."""
    found = indices.bootstrap()
    intervals = [part.confidence_interval for part in (found.first_order, found.total_order)]
    return max(np.max(interval.high - interval.low) / 2 for interval in intervals)
