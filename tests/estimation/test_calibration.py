"""A slice of the calibration study: each problem under one method, taken in turn."""

from collections import Counter

from scipy import stats

from benchmarks.calibration.problems import ORDINARY
from benchmarks.calibration.study import outcomes

SEEDS = range(1, 21)


def test_ok_intervals_cover():
    """Were coverage 95% throughout, false alarms would be under two in 10,000."""
    overall = Counter()
    for k, problem in enumerate(ORDINARY):
        method = list(problem.methods)[k % len(problem.methods)]
        counts = outcomes(problem, method, SEEDS)
        overall += counts
        assert plausible(counts, 1e-4 / len(ORDINARY)), (problem.name, method, counts)
    assert plausible(overall, 1e-4), overall
    assert overall["flagged"] < 0.05 * overall.total()


def plausible(counts, alarm):
    return stats.binom.cdf(counts["held"], counts["held"] + counts["missed"], 0.95) > alarm
