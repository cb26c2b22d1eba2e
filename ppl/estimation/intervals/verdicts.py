"""Reasons not to trust an interval, and the tests of a term's tail that find them."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ppl.estimation.intervals.means import Mean
from ppl.estimation.intervals.probes import Probes
from ppl.estimation.intervals.uncertain import Level, Uncertain
from ppl.estimation.results import Status
from ppl.graph.bounds import Bounds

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


POLE = Verdict(
    "heavy-tail",
    f"The quantity divides by something that comes near zero. {_TRIM}.",
    final=True,
)


def gravest(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    order = ["heavy-tail", "bad-weights", "not-converged", "no-hits"]
    found = [verdict for verdict in verdicts if verdict]
    return min(found, key=lambda v: (v.exists, not v.final, order.index(v.status)), default=None)


def hill_index(sizes: np.ndarray, top: int) -> float:
    """Hill's (1975) estimate of the tail's exponent, from the `top` largest."""
    largest = np.log(np.sort(sizes)[-top - 1 :])
    return float(np.mean(largest[1:]) - largest[0])


@dataclass(frozen=True)
class TailTest:
    """The tests of one term's tail.

    `subject` is what a note calls the term. `weighting` is "", "laws" or "warp". `probed` holds the
    term along the lines of `probes`; under a warp, without its weight. `limits` proves its bounds.
    """

    subject: str
    weighting: str
    probes: Probes | None
    probed: np.ndarray | None
    limits: Callable[[], Bounds]

    def judge(self, mean: Mean, level: Level) -> tuple[Uncertain, Verdict | None]:
        """The mean, widened by what may lie outside the samples, and any verdict on it."""
        estimate = mean.estimate
        if not math.isfinite(estimate.value + estimate.stderr):
            note = f"Some values are infinite, or too large to average. {_TRIM}."
            return estimate, Verdict("heavy-tail", note, final=True, exists=False)
        if self.probed is not None and (k := Probes.exponent(self.probed)) >= _NO_VARIANCE:
            lacks = "mean" if k >= _NO_MEAN else "variance"
            seen = f"has a tail of index about {1 / k:.2g}, so it seems to have no {lacks}"
            return estimate, self._flag(self.weighting == "laws", seen, True, k < _NO_MEAN)

        seen_low, seen_high = min(mean.lowest.min(), 0), max(mean.highest.max(), 0)
        below, above, verdict = 0.0, 0.0, None
        if self.probes and self.probed is not None and self.weighting != "warp":
            below, above = self.probes.beyond(self.probed, seen_low, seen_high)
            # Less than this is covered by widening: a design's error can be very small indeed.
            plain = 0.0 if estimate.plain is None or self.weighting else math.hypot(*estimate.plain)
            if max(below, above) > max(2 * estimate.half_width(level), plain, 1e-12):
                seen = "has a mean that hangs on values too rare to have been sampled"
                verdict = self._flag(bool(self.weighting), seen)
        if hill := _dominance(mean.sizes):
            seen = f"is dominated by its largest samples, as in a tail of index {1 / hill:.2g}"
            verdict = self._flag(bool(self.weighting), seen, exists=hill < 0.85)
        below, above = 1.5 * below, 1.5 * above

        # A tail that provably ends soon after the largest sample can be allowed for in full.
        if verdict and (limits := self.limits())[1] - limits[0] < 30 * (seen_high - seen_low):
            gaps = seen_low - limits[0], limits[1] - seen_high
            below, above = (max(gap, 0) * level.unseen / mean.samples for gap in gaps)
            verdict = None
        below, above = estimate.below + below, estimate.above + above
        return dataclasses.replace(estimate, below=below, above=above), verdict

    def _flag(self, weighted: bool, seen: str, final: bool = False, exists: bool = True) -> Verdict:
        if weighted:
            advice = _WIDEN if self.weighting == "laws" else "Try more samples, or `plain`"
            return Verdict("bad-weights", f"Weight times value {seen}. {advice}.", final)
        advice = _TRIM if final else f"If it is bounded, take more samples. If not: {_TRIM.lower()}"
        return Verdict("heavy-tail", f"{self.subject} {seen}. {advice}.", final, exists)


def _dominance(sizes: np.ndarray) -> float | None:
    """Hill's index, if it is too high for a variance by more than its own noise.

    The very top must agree, or a jackpot that is sampled often enough would be flagged.
    """
    top = len(sizes) // 10
    if top < 10 or hill_index(sizes, max(top // 5, 10)) <= 0.35:
        return None
    k = hill_index(sizes, top)
    return k if k > 0.5 + 2 / math.sqrt(top) else None
