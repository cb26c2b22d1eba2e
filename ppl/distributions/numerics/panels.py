"""Cutting a density into panels, on each of which it is a polynomial to about 12 digits.

Panels start as ladders that double in width away from each anchor (an end, zero, a landmark), so
no scale is assumed. They are then split until each is accurate beside the mass beyond it.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ppl.errors import ModelError

LogDensity: TypeAlias = Callable[[np.ndarray], np.ndarray]

DEGREE = 20
NODES = (1 - np.cos(np.pi * np.arange(DEGREE + 1) / DEGREE)) / 2
"""Chebyshev-Lobatto points of [0, 1]. With both ends among them, no jump can hide near an edge."""

_NEAREST, _FARTHEST = 2.0**-1020, 2.0**1020
_NEGLIGIBLE = 770.0  # e^-770 of the whole is below every double
_TOLERANCE = 1e-11
_MOST_PANELS = 40_000


class Panels(NamedTuple):
    """Each panel's ends, the log of its mass, and its density at `NODES` relative to its mean."""

    left: np.ndarray
    right: np.ndarray
    logmass: np.ndarray
    heights: np.ndarray

    @classmethod
    def flat(cls, left: np.ndarray, right: np.ndarray, logmass: np.ndarray) -> Panels:
        return cls(left, right, logmass, np.ones((len(left), DEGREE + 1)))

    @classmethod
    def joined(cls, parts: Sequence[Panels]) -> Panels:
        """All the panels that have mass, from left to right."""
        whole = cls(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.lexsort((whole.right, whole.left))
        return whole.only(order[whole.logmass[order] > -np.inf])

    def only(self, which: np.ndarray) -> Panels:
        return Panels(*(column[which] for column in self))


class _Pole(NamedTuple):
    """The density goes as distance^power from `anchor` to `reach`."""

    anchor: float
    reach: float
    power: float


@functools.cache
def chebyshev() -> tuple[np.ndarray, np.ndarray]:
    """The matrix from values at `NODES` to Chebyshev coefficients, and weights for their mean."""
    k = np.arange(DEGREE + 1)
    halved = np.where(k % DEGREE, 1.0, 0.5)
    matrix = (
        np.cos(np.pi * np.outer(DEGREE - k, k) / DEGREE) * np.outer(halved, halved) * 2 / DEGREE
    )
    return matrix, matrix[:, ::2] @ (1 / (1 - k[::2] ** 2))


def cut(
    logpdf: LogDensity, low: float, high: float, landmarks: Sequence[float], breaks: Any = ()
) -> Panels:
    """The panels of a density known up to a constant. There are none if it is zero throughout.

    No panel lies astride one of the `breaks`.
    """
    inner = [x for x in (0.0, *landmarks) if low < x < high and abs(x) < _FARTHEST / 4]
    anchors = np.unique([low, *inner, high])

    def defined(x: np.ndarray) -> np.ndarray:
        values = np.broadcast_to(logpdf(x), x.shape)
        return np.where(np.isnan(values), -np.inf, values)

    left, right, ends, poles = _ladders(defined, anchors)
    if len(breaks) and len(left):
        edges = np.unique(np.concatenate([left, right, breaks]))
        inside = np.searchsorted(np.sort(left), edges, "right")
        inside -= np.searchsorted(np.sort(right), edges, "right")
        left, right = edges[inside > 0], edges[1:][inside[:-1] > 0]
    done: list[Panels] = [ends]
    tolerance, before = _TOLERANCE, np.empty(0)
    while len(left):
        fitted, error, rounding = _fit(defined, left, right, anchors, poles)
        outer, total = _outer_mass(fitted, done)
        allowed = np.maximum(fitted.heights.min(axis=1), np.exp(outer - fitted.logmass) / 10)
        # Rounding excuses an error only where the density is nearly level, or the panel slight.
        good = error <= np.maximum(tolerance * allowed, rounding * (allowed > 0.03))
        good |= fitted.logmass == -np.inf
        good |= right - left <= 4 * _spacing(np.maximum(-left, right))
        if len(before):
            good |= _is_noise(fitted, error, before, outer - total)
        while (~good).sum() > _MOST_PANELS / 4:  # a noisy or endlessly wavy density
            tolerance *= 10
            good |= error <= tolerance * allowed
        fitted.heights[error > 1e-3] = 1
        done.append(fitted.only(good))
        edges = left[~good, None] + (right - left)[~good, None] * np.linspace(0, 1, 5)
        edges[:, -1], before = right[~good], error[~good]
        left, right = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        if sum(len(part.left) for part in done) > _MOST_PANELS:
            tolerance *= 10
    return Panels.joined(done)


def _is_noise(fitted: Panels, error: np.ndarray, before: np.ndarray, share: np.ndarray) -> Any:
    """Whether an error is the formula's own rounding: small, and no smaller in most quarters.

    A smooth error would have fallen in all four, and one from a kink or a jump in three.
    """
    stubborn = (error.reshape(-1, 4) > before[:, None] / 30).sum(axis=1) >= 3
    small = (error < 1e-7) | (share < -70) & (fitted.heights.max(axis=1) < 4)
    return np.repeat(stubborn, 4) & small | (share < -690) & (fitted.heights.max(axis=1) < 4)


def _spacing(x: np.ndarray | float) -> np.ndarray:
    return np.maximum(np.spacing(np.abs(x)), _NEAREST)


def _ladders(
    logpdf: LogDensity, anchors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Panels, list[_Pole]]:
    """The first panels' ends; the mass nearer an anchor, or farther out, than doubles go; poles."""
    ladders = []
    for a, b in itertools.pairwise(anchors):
        middle = np.clip(a / 2 + b / 2, -_FARTHEST, _FARTHEST)
        for anchor in (a, b):
            if np.isfinite(anchor):
                reach, first = abs(middle - anchor), _spacing(anchor)
                count = np.ceil(np.log2(max(reach, first)) - np.log2(first))
                distances = np.ldexp(np.copysign(first, middle - anchor), np.arange(int(count)))
                ladders.append((anchor, np.append(anchor + distances, middle)))
    everywhere = logpdf(np.concatenate([x for _, x in ladders]))
    heights = np.split(everywhere, np.cumsum([len(x) for _, x in ladders]))
    masses = [y + np.log(abs(x - anchor)) for (anchor, x), y in zip(ladders, heights, strict=False)]
    top = max(np.max(mass[mass < np.inf], initial=-np.inf) for mass in masses)
    pieces, ends, poles = [], [], []
    for (anchor, x), y, mass in zip(ladders, heights, masses, strict=False):
        if (y[len(y) // 2 :] == np.inf).any():
            raise _divergent(x[y == np.inf][-1])
        if abs(x[-1]) == _FARTHEST and mass[-1] >= top - _NEGLIGIBLE:
            decay = _exponent(mass[-2::-1], 64, mass[-1] - top, np.copysign(np.inf, x[-1]))
            ends.append((x[-1], x[-1] * 2, mass[-1] - np.log(decay)))
        level = int(np.argmin(np.append(abs(y[:-1] - y[0]) < 1e-6, False)))
        edges, weight = np.append(anchor, x), np.append(mass[0], mass)
        if level >= 2:
            keep = np.r_[0, level : len(edges)]
        else:
            keep = np.arange(len(edges))
            if len(x) > 32 and mass[0] >= top - _NEGLIGIBLE:
                growth = _exponent(mass[:-1], 3 if anchor else 64, mass[0] - top, anchor)
                ends.append((anchor, x[0], mass[0] - np.log(growth)))
                poles.append(_Pole(anchor, x[-1], growth - 1))
                keep = keep[1:]
        edges, weight = edges[keep], weight[keep]
        matters = ~(np.maximum(weight[:-1], weight[1:]) < top - _NEGLIGIBLE)
        matters &= np.maximum(weight[:-1], weight[1:]) > -np.inf
        pieces.append(np.sort(np.column_stack([edges[:-1], edges[1:]])[matters]))
    left, right = np.concatenate(pieces).T
    near, far, logmass = np.reshape(ends, (-1, 3)).T
    flat = Panels.flat(np.minimum(near, far), np.maximum(near, far), logmass)
    return left[left < right], right[left < right], flat, [p for p in poles if p.anchor]


def _exponent(mass: np.ndarray, gap: int, share: float, where: float) -> float:
    """The power of the distance that the mass goes as, from its logs on a ladder's last rungs.

    Rounding inside the formula blurs the very last, so the straightest of a few stretches counts.
    """
    gap = max(min(gap, (len(mass) - 1) // 2), 1)
    starts = np.arange(0, max(min(len(mass) - 2 * gap, 32), 1), 8)
    rungs = np.take(mass, starts[:, None] + gap * np.arange(3), mode="clip")
    slopes = np.diff(rungs) / (gap * np.log(2))
    doubts = np.nan_to_num(abs(slopes[:, 1] - slopes[:, 0]), nan=np.inf)
    best = np.argmin(doubts + 1e-13 * starts)
    slope, doubt = slopes[best, 0], doubts[best]
    if not doubt < 0.05:
        if not np.isfinite(where) and share > -1:
            raise _divergent(where)
        return 1.0
    if slope <= 1e-9 + 20 * doubt and share > -30:
        raise _divergent(where)
    return float(slope) if slope > 0 else 1.0


def _divergent(where: float) -> ModelError:
    place = f"{'near' if np.isfinite(where) else 'towards'} {where:.6g}"
    return ModelError(
        f"the density does not integrate: its area {place} is infinite, or converges too slowly",
        hint="check the formula's signs and powers, or keep the range away from there",
    )


def _fit(
    logpdf: LogDensity, left: np.ndarray, right: np.ndarray, anchors: np.ndarray, poles: list[_Pole]
) -> tuple[Panels, np.ndarray, np.ndarray]:
    """The panels, each one's error relative to its mean, and how much rounding would explain."""
    width, grain = right - left, _spacing(np.maximum(-left, right))
    offsets = width[:, None] * NODES
    first = left + np.isin(left, anchors) * _spacing(left)
    last = right - np.isin(right, anchors) * _spacing(right)
    x = np.clip(left[:, None] + offsets, first[:, None], last[:, None])
    y = logpdf(x.ravel()).reshape(x.shape)
    for anchor, reach, power in poles:
        # Near an anchor the nodes fall between doubles; the power law takes the density there.
        near = (left >= min(anchor, reach)) & (right <= max(anchor, reach))
        exact = (left[near, None] - anchor) + offsets[near]
        y[near] += power * np.log(exact / (x[near] - anchor))
    if (y == np.inf).any():
        if ((y == np.inf).sum(axis=1) > 1).any():
            raise _divergent(x[y == np.inf][0])
        y[y == np.inf] = -np.inf
    top = y.max(axis=1)
    matrix, weights = chebyshev()
    heights = np.exp(y - top[:, None])
    heights[top == -np.inf] = 1
    mean = np.einsum("ij,j", heights, weights)
    heights /= mean[:, None]
    error = abs(np.einsum("ij,jk", heights, matrix[:, -2:])).sum(axis=1)
    rounding = 2 * grain / width * np.ptp(heights, axis=1) + 4e-16 * abs(top)
    rounding = np.minimum(rounding, 1e-3)
    return Panels(left, right, top + np.log(mean) + np.log(width), heights), error, rounding


def _outer_mass(fitted: Panels, done: list[Panels]) -> tuple[np.ndarray, float]:
    """For each fitted panel, the log of the smaller mass to one side; and of the largest mass."""
    left = np.concatenate([part.left for part in (fitted, *done)])
    logmass = np.concatenate([part.logmass for part in (fitted, *done)])
    order, top = np.argsort(left), logmass.max()
    mass = np.exp(logmass[order] - top)
    before = np.append(0, np.cumsum(mass)[:-1])
    after = np.append(np.cumsum(mass[::-1])[-2::-1], 0)
    outer = np.empty(len(left))
    outer[order] = np.log(np.minimum(before, after) + 1e-305) + top
    return outer[: len(fitted.left)], top
