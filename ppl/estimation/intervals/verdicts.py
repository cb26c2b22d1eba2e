"""Reasons not to trust an interval, and the tests of a term's tail that find them."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ppl.estimation.intervals.means import Mean
from ppl.estimation.intervals.probes import Probes
from ppl.estimation.intervals.uncertain import Level, Uncertain
from ppl.estimation.results import Status

_NO_VARIANCE, _NO_MEAN = 0.49, 0.98
_TRIM = "Truncate the input that drives it, or ask for a quantile or a probability"
_WIDEN = "Give the proposal wider tails, or write `importance` alone to have one found"


@dataclass(frozen=True)
class Verdict:
    """A status other than `ok`. It is `final` if more samples cannot change it."""

    status: Status
    note: str
    final: bool = False
    exists: bool = True


def gravest(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    order = ["heavy-tail", "bad-weights", "not-converged", "no-hits"]
    found = [verdict for verdict in verdicts if verdict]
    return min(found, key=lambda v: (v.exists, not v.final, order.index(v.status)), default=None)


def hill_index(sizes: np.ndarray, top: int) -> float:
    """Hill's (1975) estimate of the tail's exponent, from the `top` largest."""
    largest = np.log(np.sort(sizes)[-top - 1 :])
    return float(np.mean(largest[1:]) - largest[0])


def judge_tail(
    mean: Mean,
    level: Level,
    probes: Probes | None,
    probed: np.ndarray | None,
    weighting: str,
    subject: str,
) -> tuple[Uncertain, Verdict | None]:
    """A term's mean, widened by what `probed` shows outside the samples, and any verdict on it.

    `weighting` is "", "laws" or "warp". Under a warp the probes see the term without its weight.
    """
    estimate = mean.estimate
    if not math.isfinite(estimate.value + estimate.stderr):
        note = f"Some values are infinite, or too large to average. {_TRIM}."
        return estimate, Verdict("heavy-tail", note, final=True, exists=False)

    def flag(weighted: bool, seen: str, final: bool = False, exists: bool = True) -> Verdict:
        if weighted:
            advice = _WIDEN if weighting == "laws" else "Try more samples, or `plain`"
            return Verdict("bad-weights", f"Weight times value {seen}. {advice}.", final)
        return Verdict("heavy-tail", f"{subject} {seen}. {_TRIM}.", final, exists)

    verdict = None
    if probes and probed is not None:
        if (k := probes.exponent(probed)) >= _NO_VARIANCE:
            lacks = "mean" if k >= _NO_MEAN else "variance"
            seen = f"has a tail of index about {1 / k:.2g}, so it seems to have no {lacks}"
            return estimate, flag(weighting == "laws", seen, final=True, exists=k < _NO_MEAN)
        if weighting != "warp":
            low, high = min(mean.lowest.min(), 0), max(mean.highest.max(), 0)
            below, above = probes.beyond(probed, low, high)
            # Less than this is covered by widening: a design's error can be very small indeed.
            plain = 0.0 if estimate.plain is None or weighting else math.hypot(*estimate.plain)
            if max(below, above) > max(2 * estimate.half_width(level), plain, 1e-12):
                seen = "has a mean that hangs on values too rare to have been sampled"
                verdict = flag(bool(weighting), seen)
            below, above = estimate.below + 1.5 * below, estimate.above + 1.5 * above
            estimate = dataclasses.replace(estimate, below=below, above=above)

    # The very top must agree, or a bounded jackpot that is sampled often enough would be flagged.
    sizes = mean.sizes
    top = len(sizes) // 10
    if (
        top >= 10
        and (k := hill_index(sizes, top)) > 0.5 + 2 / math.sqrt(top)
        and hill_index(sizes, max(top // 5, 10)) > 0.35
    ):
        seen = f"is dominated by its largest samples, as in a tail of index {1 / k:.2g}"
        verdict = flag(bool(weighting), seen, exists=k < 0.85)
    return estimate, verdict
