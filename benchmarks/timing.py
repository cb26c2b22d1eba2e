"""Sizing a run, and taking the best of a few."""

from __future__ import annotations

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Answer(NamedTuple):
    value: float
    stderr: float

    @classmethod
    def of(cls, total: float, squares: float, n: int) -> Answer:
        mean = float(total) / n
        return cls(mean, math.sqrt(max(squares / n - mean**2, 0) / (n - 1)))


@dataclass(frozen=True)
class Timing:
    seconds: float
    samples: int = 0
    answer: Answer | None = None
    remark: str = ""

    @property
    def ns(self) -> float:
        """Per sample."""
        return 1e9 * self.seconds / self.samples


Contender = Callable[[int], Timing]
"""Runs about that many samples."""


@dataclass(frozen=True)
class Effort:
    """`scale` multiplies every duration and sample count, and `repeats` caps the repeats."""

    scale: float
    repeats: int

    @property
    def quick(self) -> bool:
        return self.scale < 1

    def count(self, n: float) -> int:
        return int(n * self.scale)

    def best(self, run: Callable[[], Timing], repeats: int = 3) -> Timing:
        return min((run() for _ in range(min(repeats, self.repeats))), key=lambda t: t.seconds)

    def sized(self, run: Contender, seconds: float, first: float, repeats: int = 2) -> Timing:
        """The best of `repeats` runs that each last about `seconds`."""
        goal, timings = seconds * self.scale, [run(max(self.count(first), 4096))]
        while (last := timings[-1]).seconds < 0.95 * goal:
            timings.append(run(int(last.samples * min(_growth(timings, goal), 32))))
        again = [run(last.samples) for _ in range(min(repeats, self.repeats) - 1)]
        return min([last, *again], key=lambda t: t.ns)

    def in_turn(self, *sides: tuple[Contender, Timing]) -> list[Timing]:
        """Each side's best, after more runs of its size that meet the same load on the machine."""
        rounds = [[timing for _, timing in sides]]
        rounds += ([run(t.samples) for run, t in sides] for _ in range(min(3, self.repeats - 1)))
        return [min(timings, key=lambda t: t.ns) for timings in zip(*rounds, strict=True)]

    def fastest(self, ways: Mapping[str, Contender], seconds: float, first: float) -> Timing:
        """Races the ways of doing one job, and times the winner at length."""
        trials = {}
        for name, run in ways.items():
            run(1)  # compiles, and warms the caches
            trials[name] = self.sized(run, seconds / 16, first)
        name = min(trials, key=lambda name: trials[name].ns)
        return replace(
            self.sized(ways[name], seconds, seconds * 1e9 / trials[name].ns), remark=name
        )


FULL, QUICK = Effort(1, 99), Effort(0.01, 1)


def _growth(timings: list[Timing], goal: float) -> float:
    """Towards `goal`, allowing for a fixed cost once two runs differ enough to show it."""
    before, last = timings[max(len(timings) - 2, 0)], timings[-1]
    if last.seconds < 1.5 * before.seconds:
        return 2 * goal / last.seconds if last.seconds < goal / 2 else goal / last.seconds
    each = (last.seconds - before.seconds) / (last.samples - before.samples or 1)
    return 1 + (goal - last.seconds) / (each * last.samples)


def timed(job: Callable[[], Answer | None], samples: int = 0) -> Timing:
    start = time.perf_counter()
    answer = job()
    return Timing(time.perf_counter() - start, samples, answer)


def python(*words: str) -> Timing:
    """A whole Python process, with what it printed as the remark."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *words], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    )
    return Timing(time.perf_counter() - start, remark=done.stdout)
