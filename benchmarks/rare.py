"""Rare events to 1%: ppl with no hints, beside OpenTURNS's subset and cross-entropy methods."""

from __future__ import annotations

import argparse
import math
import re
import statistics
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks import report
from benchmarks.subject import answer, fresh
from benchmarks.timing import ROOT, Answer, Timing

_HALF_WIDTH = 0.01
_CRITICAL = 1.96
_MOST_ERRORS = 3.0


class Peer(NamedTuple):
    """A case of tests/cases/rare for OpenTURNS: laws of x1, x2, ..., and a margin below zero."""

    laws: list[tuple[Any, ...]]
    margin: str


def _standard(count: int, margin: str) -> Peer:
    return Peer([("Normal", 0, 1)] * count, margin)


_SQUARES = " + ".join(f"x{i}^2" for i in range(2, 101))
_ALL = ", ".join(f"x{i}" for i in range(1, 101))
PROBLEMS = {
    "RP8": Peer(
        [("LogNormalMuSigma", 120, 12)] * 4
        + [("LogNormalMuSigma", 50, 10), ("LogNormalMuSigma", 40, 8)],
        "x1 + 2*x2 + 2*x3 + x4 - 5*x5 - 5*x6",
    ),
    "RP14": Peer(
        [
            ("Uniform", 70, 80),
            ("Normal", 39, 0.1),
            ("GumbelMuSigma", 1500, 350),
            ("Normal", 400, 0.1),
            ("Normal", 250000, 35000),
        ],
        "x1 - 32/(pi_*x2^3)*sqrt(x3^2*x4^2/16 + x5^2)",
    ),
    "RP25": _standard(2, "max(x1^2 - 8*x2 + 16, -16*x1 + x2 + 32)"),
    "RP31": _standard(2, "2 - x2 + 256*x1^4"),
    "RP53": Peer(
        [("Normal", 1.5, 1), ("Normal", 2.5, 1)], "sin(2.5*x1) + 2 - (x1^2 + 4)*(x2 - 1)/20"
    ),
    "RP57": _standard(2, "min(max(3 - x1^2 + x2^3, 2 - x1 - 8*x2), (x1 + 3)^2 + (x2 + 3)^2 - 4)"),
    "RP63": _standard(100, f"0.1*({_SQUARES}) - 4.5 - x1"),
    "RP75": _standard(2, "3 - x1*x2"),
    "RP89": _standard(2, "min(8 - x1^2 - x2, 6 - x1/5 - x2)"),
    "RP111": _standard(2, "12.5 - abs(x1*x2)"),
    "four_branch": _standard(
        2, "min(3 + 0.1*(x1 - x2)^2 - abs(x1 + x2)/sqrt(2), 7/sqrt(2) - abs(x1 - x2))"
    ),
    "hidden_mode": _standard(3, "min(5 - x1, 5.5 - x2, 20*(4.7 - x3))"),
    "hundred_modes": _standard(100, f"5.5 - max({_ALL})"),
}


def openturns(peer: Peer, method: str, size: int, seed: int) -> Timing:
    """One run, with `size` samples at each of the method's steps."""
    import openturns as ot

    ot.Log.Show(ot.Log.NONE)
    ot.RandomGenerator.SetSeed(seed)
    laws = [getattr(ot, name)(*parameters) for name, *parameters in peer.laws]
    laws = [law.getDistribution() if hasattr(law, "getDistribution") else law for law in laws]
    margin = ot.SymbolicFunction([f"x{i + 1}" for i in range(len(laws))], [peer.margin])
    vector = ot.CompositeRandomVector(margin, ot.RandomVector(ot.JointDistribution(laws)))
    event = ot.ThresholdEvent(vector, ot.Less(), 0.0)
    if method == "subset":
        algorithm = ot.SubsetSampling(event)
    else:
        algorithm = ot.StandardSpaceCrossEntropyImportanceSampling(event)
    algorithm.setBlockSize(size // 10)
    algorithm.setMaximumOuterSampling(10)
    algorithm.setMaximumCoefficientOfVariation(0.0)
    algorithm.setMaximumTimeDuration(5.0)  # cross-entropy may otherwise never reach the event
    start = time.perf_counter()
    try:
        algorithm.run()
    except (RuntimeError, TypeError):  # how OpenTURNS reports a search that fails
        return Timing(time.perf_counter() - start)
    seconds, result = time.perf_counter() - start, algorithm.getResult()
    found = Answer(result.getProbabilityEstimate(), result.getStandardDeviation())
    return Timing(seconds, margin.getCallsNumber(), found)


def is_right(timing: Timing, truth: float) -> bool:
    found = timing.answer
    return bool(found and abs(found.value - truth) <= _MOST_ERRORS * found.stderr < truth)


def extrapolated(runs: list[Timing], truth: float) -> float:
    """Seconds to 1% by the method's own error, or infinity unless most of its runs are right."""
    right = [run for run in runs if is_right(run, truth)]
    if 2 * len(right) <= len(runs):
        return math.inf
    return statistics.median(
        run.seconds * (_CRITICAL * run.answer.stderr / truth / _HALF_WIDTH) ** 2
        for run in right
        if run.answer
    )


def rows(quick: bool, ratios: list[float]) -> Iterator[list[object]]:
    for name, peer in list(PROBLEMS.items())[: 2 if quick else None]:
        text = (ROOT / "tests/cases/rare" / f"{name}.mc").read_text(encoding="utf-8")
        truth = float(re.findall(r"#\? p = (\S+)", text)[0])
        own = min((fresh(answer, text) for _ in range(1 if quick else 2)), key=lambda t: t.seconds)
        size = 2_000 if quick else 5_000 if len(peer.laws) > 10 else 20_000
        peers = [
            extrapolated([openturns(peer, method, size, seed) for seed in range(3)], truth)
            for method in ("subset", "cross-entropy")
        ]
        compared = min(peers) < math.inf and is_right(own, truth)
        ratios += [min(peers) / own.seconds] * compared
        yield [
            name,
            f"{truth:.2e}",
            own.seconds if is_right(own, truth) else "**wrong**",
            own.remark,
            *(seconds if seconds < math.inf else "wrong" for seconds in peers),
            f"{ratios[-1]:.1f}x" if compared else "",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two problems, at a small size")
    ratios: list[float] = []
    report.table(
        "Rare events",
        "Seconds to a 95% half-width of 1%. OpenTURNS's are **extrapolated** as 1/error², from "
        "three runs of 20,000 samples a step (5,000 in 100 dimensions) and the error that it "
        "reports. A method is wrong unless two of them are within 3 standard errors of the answer.",
        ["problem", "probability", "ppl", "its method", "subset", "cross-entropy", "speed-up"],
        rows(parser.parse_args().quick, ratios),
    )
    if ratios:
        print(f"\nMedian speed-up: {report.at_least(statistics.median(ratios), 10)}.")


if __name__ == "__main__":
    main()
