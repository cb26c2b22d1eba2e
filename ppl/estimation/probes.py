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
_SLANTED = 24
_MOST_NUMBERS = 2**21

Measure = Callable[[Mapping[int, np.ndarray]], Sequence[np.ndarray]]
"""From the values of a survey's roots, by node id, to those of the terms being watched."""


@dataclass(frozen=True)
class Probes:
    """The roots' values, a row per line and a column per radius.

    A `fair` line starts from a random point, so an integral along it is an unbiased estimate of the
    integral over the whole space. The others start from a large sample, which finds a tail that
    only shows when something else has happened.
    """

    values: dict[int, np.ndarray]
    fair: np.ndarray

    def beyond(self, term: np.ndarray, low: float, high: float) -> tuple[float, float]:
        """What values under `low`, and over `high`, add to the term's mean."""
        known = np.where(np.isfinite(term), term, 0)[self.fair]
        below, above = (np.maximum(x, 0) @ _PROBABILITY for x in (low - known, known - high))
        return float(below.max(initial=0)), float(above.max(initial=0))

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


def _lines(survey: Survey, measure: Measure) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The axes along which the terms grow most, the largest samples' directions, and random ones."""
    pilot = survey.pilot
    d = len(pilot.z)
    rng = np.random.default_rng(stable_hash(survey.seed, "probes"))
    affordable = int(min(_MOST_NUMBERS / d, WORK_PER_SECOND / 16 / pilot.work))
    sizes = np.nan_to_num(np.abs(measure(pilot.values)), nan=0)
    largest = pilot.z.T[list(dict.fromkeys(sizes.argmax(1).tolist()))[:4]]

    chosen = np.linspace(0, d - 1, min(d, max(affordable // 4, 1))).astype(int)
    axes = np.zeros((2 * len(chosen), d))
    axes[np.arange(len(axes)), chosen.repeat(2)] = np.tile([1, -1], len(chosen))
    if d == 1:
        return np.zeros_like(axes), axes, np.ones(2, bool)
    starts = rng.standard_normal(axes.shape), largest[np.arange(len(axes)) // 2 % len(largest)]
    lines = [_steepest(survey, measure, bases, axes) for bases in starts]
    slanted = np.vstack([largest, np.ones(d), -np.ones(d), rng.standard_normal((_SLANTED, d))])
    slanted /= np.linalg.norm(slanted, axis=1, keepdims=True)
    lines.append((rng.standard_normal(slanted.shape), slanted))

    share = max(affordable // len(_RADII) // 3, 1)
    bases, directions = (np.vstack([line[part][:share] for line in lines]) for part in (0, 1))
    fair = np.repeat([True, False, True], [len(line[0][:share]) for line in lines])
    return bases, directions, fair


def _steepest(
    survey: Survey, measure: Measure, bases: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if len(axes) <= _MOST_AXES:
        return bases, axes
    far = np.nan_to_num(np.abs(measure(_along(survey, bases, axes, _RADII[-1:]))), nan=0)[:, :, 0]
    ranks = np.argsort(np.argsort(-far, axis=1, kind="stable"), axis=1).min(0)
    best = np.argsort(ranks, kind="stable")[: max(_MOST_AXES, len(far))]
    return bases[best], axes[best]


def _along(
    survey: Survey, bases: np.ndarray, directions: np.ndarray, radii: np.ndarray
) -> dict[int, np.ndarray]:
    feet = bases - np.sum(bases * directions, 1, keepdims=True) * directions
    z = feet.T[:, :, None] + directions.T[:, :, None] * radii
    return {k: x.reshape(len(bases), -1) for k, x in survey.at(z.reshape(len(z), -1)).items()}
