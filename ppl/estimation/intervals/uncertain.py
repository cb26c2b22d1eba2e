"""Estimates that carry their errors through formulas, and the intervals made from them."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ppl.estimation.results import Number
from ppl.graph.bounds import ANY, Bounds
from ppl.graph.node import special


@dataclass(frozen=True)
class Level:
    """What a confidence level means for a run with `freedom` degrees of freedom."""

    confidence: float
    freedom: int

    @property
    def t(self) -> float:
        """Student's quantile. The series (Abramowitz and Stegun 26.7.5) saves importing SciPy."""
        n, tail = max(self.freedom, 1), (1 - self.confidence) / 2
        z = -statistics.NormalDist().inv_cdf(tail)
        if n < 3 * z * z + 8:
            return -float(special.stdtrit(n, tail))
        terms = (
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
            (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        )
        return z + sum(term / n**power for power, term in enumerate(terms, 1))

    @property
    def unseen(self) -> float:
        """The most occurrences that may be expected of something that did not occur: 3.7 at 95%."""
        return -math.log((1 - self.confidence) / 2)

    @property
    def guard(self) -> float:
        """How many extreme samples an interval allows for on top of its standard error: 2 at 95%.

        The standard error is blind where replicates happen to agree, or a few samples dominate.
        """
        return 2 * self.unseen / math.log(40)


@dataclass(frozen=True)
class Uncertain:
    """A value and its error, to first order.

    `errors` are its parts along independent directions that all estimates of one query share, so
    they add when estimates do. `plain` is the same under plain sampling, where that is known.
    `below` and `above` widen the interval by what a standard error cannot see.
    """

    value: float
    errors: np.ndarray
    plain: np.ndarray | None = None
    below: float = 0.0
    above: float = 0.0
    limits: Bounds = ANY

    @property
    def stderr(self) -> float:
        return math.hypot(*self.errors)

    @property
    def gain(self) -> float | None:
        if self.plain is None or not self.stderr > 0:
            return None
        ratio = math.hypot(*self.plain) / self.stderr
        return finite(ratio * ratio)

    def interval(self, level: Level) -> Bounds:
        spread = level.t * self.stderr
        low = max(self.value - spread - self.below, self.limits[0])
        high = min(self.value + spread + self.above, self.limits[1])
        return min(low, self.value), max(high, self.value)

    def half_width(self, level: Level) -> float:
        low, high = self.interval(level)
        return max(self.value - low, high - self.value)

    def number(self, level: Level) -> Number:
        return Number(*map(finite, (self.value, self.stderr, *self.interval(level))))


def linear(value: float, *terms: tuple[float, Uncertain], limits: Bounds = ANY) -> Uncertain:
    """A function of estimates, from its value and its slope along each."""
    errors: np.ndarray = sum((slope * x.errors for slope, x in terms), np.zeros(1))
    plains = [slope * x.plain for slope, x in terms if x.plain is not None]
    alike = len(plains) == len(terms) and len({plain.size for plain in plains}) == 1
    below = sum(s * x.below if s > 0 else -s * x.above for s, x in terms if s)
    above = sum(s * x.above if s > 0 else -s * x.below for s, x in terms if s)
    return Uncertain(value, errors, np.sum(plains, 0) if alike else None, below, above, limits)


def ratio(a: Uncertain, b: Uncertain) -> Uncertain:
    value = np.divide(a.value, b.value)
    return linear(value, (np.divide(1, b.value), a), (-value / b.value, b))


def correlation(covariance: Uncertain, x: Uncertain, y: Uncertain) -> Uncertain:
    """From a covariance and the two variances."""
    root = np.sqrt(x.value * y.value)
    r = np.clip(covariance.value / root, -1, 1)
    slopes = (1 / root, covariance), (-r / (2 * x.value), x), (-r / (2 * y.value), y)
    return linear(r, *slopes, limits=(-1, 1))


def gains_nothing(stderr: float, plain: float) -> bool:
    """Whether an error taken over 32 replicates cannot be told from that of plain sampling.

    The latter is then the better estimate: the replicates' noise alone would vary a run's length by
    half, and stop it soonest when its error is most understated.
    """
    return 0.75 * plain < stderr < 1.35 * plain


def steadied(estimate: Uncertain) -> Uncertain:
    plain = math.nan if estimate.plain is None else math.hypot(*estimate.plain)
    if not gains_nothing(estimate.stderr, plain):
        return estimate
    return replace(estimate, errors=estimate.errors * (plain / estimate.stderr))


def regressed(estimate: Uncertain, controls: Sequence[Uncertain]) -> Uncertain:
    """`estimate`, less the part of its error that estimates of zero explain."""
    controls = [control for control in controls if control.stderr > 0]
    if not controls or not 0 < estimate.stderr < math.inf:
        return estimate
    directions = np.array([control.errors / control.stderr for control in controls])
    fitted = np.linalg.lstsq(directions.T, estimate.errors, rcond=1e-9)[0]
    terms = [(-slope / c.stderr, c) for slope, c in zip(fitted, controls, strict=True)]
    result = linear(estimate.value + sum(s * c.value for s, c in terms), (1, estimate), *terms)
    return replace(result, plain=estimate.plain, limits=estimate.limits)


def finite(x: float) -> float | None:
    return float(x) if math.isfinite(x) else None
