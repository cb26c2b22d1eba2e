"""`describe` beside NumPy, and `sensitivity` beside SciPy."""

import math
import time
from dataclasses import replace

from benchmarks import report, subject
from benchmarks.peers import analysis
from benchmarks.timing import Answer, timed

OUTCOME = "a ~ Normal(10, 1); b ~ Uniform(0, 1); c ~ Exponential(1); describe a * b + c plain"
ISHIGAMI = """
    x1 ~ Uniform(-pi, pi); x2 ~ Uniform(-pi, pi); x3 ~ Uniform(-pi, pi)
    sensitivity sin(x1) + 7 * sin(x2)^2 + 0.1 * x3^4 * sin(x1)"""
BOOTSTRAPPED = 2**11


def run(effort):
    report.table(
        "Describe and sensitivity",
        "Seconds. SciPy's bootstrap is too slow to run at the size needed, so it is timed at"
        f" n = {BOOTSTRAPPED} and extrapolated as 1/error². That favours SciPy, as the bootstrap's"
        " jackknife is quadratic in n. The last row is measured at the size needed.",
        ["Job", "ppl", "Peer", "Which", "Lead", "Answers"],
        _rows(effort),
    )


def _rows(effort):
    def row(job, ours, peer, target):
        lead = report.at_least(peer.seconds / ours.seconds, target)
        return job, ours.seconds, peer.seconds, peer.remark, lead, report.agreement(job, ours, peer)

    n, ways = effort.count(1e8), analysis.DESCRIBE
    way = min(ways, key=lambda way: ways[way](n // 16).seconds)
    peer = replace(effort.best(lambda: ways[way](n), 2), remark=f"NumPy, {way}")
    yield row(f"`describe`, {n:.0e} samples", effort.best(lambda: _describe(n)), peer, 2)

    within = 0.005 / effort.scale**0.5
    ours = effort.best(lambda: subject.fresh(subject.answer, f"{ISHIGAMI} within {within}"))
    analysis.ishigami(8)
    start = time.perf_counter()
    growth = (analysis.half_width(analysis.ishigami(BOOTSTRAPPED)) / within) ** 2
    extrapolated = (time.perf_counter() - start) * growth
    needed = BOOTSTRAPPED << max(math.ceil(math.log2(growth)), 0)
    bare = effort.best(
        lambda: timed(lambda: Answer(analysis.ishigami(needed).total_order[0], within / 2))
    )
    job = f"Ishigami's indices within {within:g}"
    yield row(job, ours, replace(bare, seconds=extrapolated, remark="SciPy, extrapolated"), 2)
    yield row(job, ours, replace(bare, remark=f"SciPy, n = {needed}, no intervals"), 0)


def _describe(n):
    return subject.fresh(subject.answer, OUTCOME, samples=n)
