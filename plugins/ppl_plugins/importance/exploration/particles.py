"""Subset simulation (Au and Beck 2001), on several groups of particles at once."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ppl_plugins.importance.exploration.rays import entry
from ppl_plugins.importance.exploration.terrain import Margin

_KEPT = 0.1
_HOPELESS = -720.0  # a log probability
_OUTCLASSED = 25.0  # this far below a group that has arrived, a log probability is negligible
_KICKS = 8


@dataclass
class Swarm:
    """Points `z` (dimension, group, particle). Each group follows one way, its entry in `picks`.

    A group is spread over the region where the margin is at most its `level`, which has about the
    probability `exp(log_p)`. `strides` has the size of each kind of move, by group.
    """

    z: np.ndarray
    margins: np.ndarray
    picks: np.ndarray
    level: np.ndarray
    log_p: np.ndarray
    strides: np.ndarray

    @classmethod
    def at(cls, margin: Margin, z: np.ndarray, picks: np.ndarray) -> Swarm:
        level, strides = np.zeros(len(picks)), np.full((len(_MOVES), len(picks)), 0.5)
        return cls(z, margin(z, picks[:, None]), picks, level, level.copy(), strides)

    def only(self, groups: np.ndarray) -> Swarm:
        by_group = (a[groups] for a in (self.margins, self.picks, self.level, self.log_p))
        return Swarm(self.z[:, groups], *by_group, self.strides[:, groups])  # type: ignore[call-arg]

    def keep(self, ranks: np.ndarray, counts: np.ndarray) -> None:
        """Refills each group from the `counts` particles of least rank."""
        groups = np.arange(len(counts))[:, None]
        places = np.arange(ranks.shape[1]) % np.maximum(counts, 1)[:, None]
        chosen = np.argsort(ranks, axis=1)[groups, places]
        self.z, self.margins = self.z[:, groups, chosen], self.margins[groups, chosen]

    def stir(self, margin: Margin, rng: np.random.Generator, sweeps: int, heat: float = 1) -> None:
        """Markov moves that keep a normal of variance `heat`, confined to each group's region."""
        for kind in [0, 1, 2, 3][: 3 + (len(self.z) > 3 and heat == 1)] * sweeps:
            stride = self.strides[kind, :, None] * np.exp2(rng.uniform(-2, 1, self.margins.shape))
            z, allowed = _MOVES[kind](self.z, np.minimum(stride, 1), rng, heat)
            margins = margin(z, self.picks[:, None])
            taken = allowed & (margins <= self.level[:, None])
            self.z = np.where(taken, z, self.z)
            self.margins = np.where(taken, margins, self.margins)
            rate = taken.mean(axis=1) - (0.5 if kind % 2 else 0.35)
            floor = 1 / len(z) if kind % 2 else 1e-12
            self.strides[kind] = np.clip(self.strides[kind] * np.exp(3 * rate), floor, 2)


Move = tuple[np.ndarray, np.ndarray | bool]


def _drift(z: np.ndarray, stride: np.ndarray, rng: np.random.Generator, heat: float) -> Move:
    """Preconditioned Crank-Nicolson (Cotter et al. 2013), which no dimension slows."""
    return z * np.sqrt(1 - stride**2) + stride * heat**0.5 * rng.standard_normal(z.shape), True


def _redraw(z: np.ndarray, stride: np.ndarray, rng: np.random.Generator, heat: float) -> Move:
    """Some coordinates afresh: those that the event leaves free need not wait for the others."""
    chosen, z = rng.random(z.shape, np.float32) < stride * 0.6, z.copy()
    z[chosen] = heat**0.5 * rng.standard_normal(np.count_nonzero(chosen))
    return z, True


def _follow(z: np.ndarray, stride: np.ndarray, rng: np.random.Generator, heat: float) -> Move:
    """The difference of two other particles (ter Braak 2006), which fits a thin region's shape."""
    count = z.shape[2]
    moved = z + stride * (z[..., rng.permutation(count)] - z[..., rng.permutation(count)])
    rise = (moved * moved - z * z).sum(axis=0)
    return moved, rise < 2 * heat * rng.standard_exponential(rise.shape)


def _swap(z: np.ndarray, stride: np.ndarray, rng: np.random.Generator, heat: float) -> Move:
    """Pairs of coordinates trade values, which passes a failure from one part to another."""
    pairs = len(z) // 2
    a, b = rng.permutation(len(z))[: 2 * pairs].reshape(2, pairs)
    chosen, moved = rng.random((pairs, *z.shape[1:]), np.float32) < stride * 0.6, z.copy()
    moved[a], moved[b] = np.where(chosen, z[b], z[a]), np.where(chosen, z[a], z[b])
    return moved, True


_MOVES = (_drift, _redraw, _follow, _swap)


def descend(
    margin: Margin,
    swarm: Swarm,
    rng: np.random.Generator,
    exhausted: Callable[[], bool],
    floor: float = 0.0,
    log_target: float = -math.inf,
) -> list[Swarm]:
    """Lowers each group's level until it is `floor`, or its probability is `exp(log_target)`.

    Gives the groups that arrived, unstirred since their last level.
    """
    arrived: list[Swarm] = []
    count, best = swarm.z.shape[2], -math.inf
    while len(swarm.picks) and not exhausted():
        rising = np.sort(swarm.margins, axis=1)
        wanted = np.maximum(_KEPT, np.exp(np.minimum(log_target - swarm.log_p, 0)))
        place = np.maximum((wanted * count).astype(int) - 1, 0)
        level = np.maximum(rising[np.arange(len(place)), place], floor)
        # On a plateau, the next level is the first value below it.
        flat = (level > floor) & (level == rising[np.arange(len(place)), (place + count) // 2])
        below = np.where(rising < level[:, None], rising, floor).max(axis=1)
        swarm.level = np.where(flat, np.maximum(below, floor), level)
        counts = (rising <= swarm.level[:, None]).sum(axis=1)
        swarm.log_p = swarm.log_p + np.log(np.maximum(counts, 0.1) / count)
        ranks = swarm.margins.copy()
        for group in np.flatnonzero(flat & (counts < _KEPT * count / 2)).tolist():
            counts[group] = _kick(margin, swarm, group, level[group], ranks[group], rng)
            swarm.level[group] = max(swarm.level[group], floor)
        swarm.keep(ranks, counts)
        done = (counts > 0) & ((swarm.level <= floor) | (swarm.log_p <= log_target + 0.05))
        if done.any():
            arrived.append(swarm.only(done))
            best = max(best, swarm.log_p[done].max())
        going = ~done & (counts > 0) & (swarm.log_p > max(_HOPELESS, best - _OUTCLASSED))
        swarm = swarm if going.all() else swarm.only(going)
        if going.any():
            swarm.stir(margin, rng, sweeps=2)
    return arrived


def _kick(
    margin: Margin,
    swarm: Swarm,
    group: int,
    plateau: float,
    ranks: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Throws a group's particles far, and keeps the likeliest of those that leave their plateau.

    They are ranked first in `ranks`, and their number is returned.
    """

    def below(z: np.ndarray, picks: np.ndarray) -> np.ndarray:
        return np.where(margin(z, picks) < plateau, 0.0, 1.0)

    z, picks = swarm.z[:, group], np.full(len(ranks), swarm.picks[group])
    dimension, count = z.shape
    starts, throws = [], []
    for attempt in range(_KICKS):
        chance = min(0.6, 1.5 / dimension * 2**attempt)
        throw = rng.standard_normal(z.shape) * rng.choice([4.0, 12.0], count)
        throw *= rng.random(z.shape) < chance
        left = below(z + throw, picks) == 0
        starts.append(z[:, left])
        throws.append(throw[:, left])
        if sum(start.shape[1] for start in starts) > count / 4:
            break
    start, throw = np.hstack(starts)[:, :count], np.hstack(throws)[:, :count]
    picks = picks[: start.shape[1]]
    points = start + throw * np.minimum(entry(below, throw, picks, np.arange(2.0), start), 1)
    points = points[:, np.argsort((points**2 - start**2).sum(axis=0))[: int(2 * _KEPT * count)]]
    kept = points.shape[1]
    z[:, :kept], ranks[:kept], ranks[kept:] = points, 0, 1
    swarm.margins[group, :kept] = margins = margin(points, picks[:kept])
    swarm.level[group] = margins.max(initial=-np.inf)
    return int(kept)
