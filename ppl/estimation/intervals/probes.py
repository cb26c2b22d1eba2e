"""Looking where sampling cannot: along lines through normal space, out to probability 1e-149."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ppl.errors import ModelError
from ppl.planner.address import stable_hash
from ppl.planner.problem import WORK_PER_SECOND, Survey

# Off the round numbers, where a model's poles and thresholds are.
_RADII = np.array([*np.arange(2, 9, 0.25), 10, 11, 12.5, 14, 16, 18, 20, 23, 26]) + 0.0137
_LOG_TAIL = np.log([math.erfc(radius / math.sqrt(2)) / 2 for radius in _RADII])
_PROBABILITY = np.exp(-(_RADII**2) / 2) / math.sqrt(2 * math.pi) * np.gradient(_RADII)
_MOST_AXES = 16
_SLANTED = 16
_MOST_NUMBERS = 2**21

Measure = Callable[[Mapping[int, np.ndarray]], Sequence[np.ndarray]]
"""From the values of a survey's roots, by node id, to those of the terms being watched."""


@dataclass(frozen=True)
class Probes:
    """The roots' values, a row per line and a column per radius.

    The first `2 * fair` lines start from random points, so an integral along one is an unbiased
    estimate of that over the whole space. Each direction is taken from two such starts, since one
    start may itself be extreme. The other lines start from a large sample, which finds a tail that
    only shows when something else has happened.
    """

    values: dict[int, np.ndarray]
    fair: int

    def beyond(self, term: np.ndarray, low: float, high: float) -> tuple[float, float]:
        """What values under `low`, and over `high`, add to the term's mean."""
        known = np.where(np.isfinite(term), term, 0)[: 2 * self.fair].reshape(2, self.fair, -1)
        below, above = (np.maximum(x, 0) @ _PROBABILITY for x in (low - known, known - high))
        return float(below.min(0).max()), float(above.min(0).max())

    @staticmethod
    def exponent(term: np.ndarray) -> float:
        """The greatest k such that the term grows as probability^-k. Variance needs k < 1/2."""
        size = np.log(np.abs(term))
        overflows = np.isposinf(size)
        # Short of an overflow, rounding may already have flattened a line, so stay back from it.
        end = np.where(overflows.any(1), _RADII[overflows.argmax(1)] * 0.85, _RADII[-1])
        columns = np.searchsorted(_RADII, end[:, None] * [0.76, 0.88, 1])
        rises = np.diff(np.take_along_axis(size, columns, 1)) / -np.diff(_LOG_TAIL[columns])
        slopes = rises.min(1)[end > 4]
        return float(slopes[np.isfinite(slopes)].max(initial=0))


def probe(survey: Survey, measure: Measure) -> Probes | None:
    """None if the model cannot be run that far out: a loop too long, or a function that fails."""
    try:
        bases, directions, fair = _lines(survey, measure)
        values = _along(survey, bases, directions, _RADII)
    except ModelError:
        return None
    return Probes(values, fair)


def _lines(survey: Survey, measure: Measure) -> tuple[np.ndarray, np.ndarray, int]:
    """The axes along which terms grow most, the largest samples' directions, and random ones."""
    pilot = survey.pilot
    d = len(pilot.z)
    rng = np.random.default_rng(stable_hash(survey.seed, "probes"))
    affordable = int(min(_MOST_NUMBERS / d, WORK_PER_SECOND / 16 / pilot.work))
    share = max(min(affordable, survey.allowance) // len(_RADII) // 5, 2)
    sizes = np.nan_to_num(np.abs(measure(pilot.values)), nan=0)
    largest = pilot.z.T[list(dict.fromkeys(sizes.argmax(1).tolist()))[:4]]

    chosen = np.linspace(0, d - 1, min(d, max(affordable // 4, 1))).astype(int)
    axes = np.zeros((2 * len(chosen), d))
    axes[np.arange(len(axes)), chosen.repeat(2)] = np.tile([1, -1], len(chosen))
    starts = rng.standard_normal((1, d)), largest[np.arange(len(axes)) // 2 % len(largest)]
    typical, extreme = (_steepest(survey, measure, bases, axes, share) for bases in starts)
    slanted = np.vstack([largest, np.ones(d), -np.ones(d), rng.standard_normal((_SLANTED, d))])
    slanted /= np.linalg.norm(slanted, axis=1, keepdims=True)

    fair = np.vstack([axes[typical], slanted[: share if d > 1 else 0]])
    bases = np.vstack([rng.standard_normal((2 * len(fair), d)), starts[1][extreme]])
    return bases, np.vstack([fair, fair, axes[extreme]]), len(fair)


def _steepest(
    survey: Survey, measure: Measure, bases: np.ndarray, axes: np.ndarray, most: int
) -> np.ndarray:
    """Which of `axes` lead to the largest values of each term."""
    if len(axes) <= min(_MOST_AXES, most):
        return np.arange(len(axes))
    far = np.nan_to_num(np.abs(measure(_along(survey, bases, axes, _RADII[-1:]))), nan=0)[:, :, 0]
    ranks = np.argsort(np.argsort(-far, axis=1, kind="stable"), axis=1).min(0)
    return np.argsort(ranks, kind="stable")[: min(max(_MOST_AXES, len(far)), most)]


def _along(
    survey: Survey, bases: np.ndarray, directions: np.ndarray, radii: np.ndarray
) -> dict[int, np.ndarray]:
    feet = bases - np.sum(bases * directions, 1, keepdims=True) * directions
    z = feet.T[:, :, None] + directions.T[:, :, None] * radii
    return {k: x.reshape(len(feet), -1) for k, x in survey.at(z.reshape(len(z), -1)).items()}
