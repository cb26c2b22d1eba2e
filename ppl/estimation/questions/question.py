"""What the three kinds of query have in common while they run."""

from __future__ import annotations

import abc
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ppl.errors import ModelError
from ppl.estimation.intervals.means import Mean, Means
from ppl.estimation.intervals.moments import MomentTracker
from ppl.estimation.intervals.quantiles import QuantileTracker
from ppl.estimation.intervals.tracker import Bench, Tracker
from ppl.estimation.intervals.uncertain import Level, Uncertain, regressed, steadied
from ppl.estimation.intervals.verdicts import Verdict
from ppl.estimation.results import Result
from ppl.estimation.tally import Tally
from ppl.graph.model import Statistic
from ppl.graph.node import Node
from ppl.planner.problem import Problem

Lower = Callable[..., list[Node]]


@dataclass(frozen=True)
class Reading:
    """One scenario's answer so far: its result's fields, and its half-width over the tolerance."""

    fields: dict[str, Any]
    shortfall: float
    verdict: Verdict | None = None
    gain: float | None = None
    notes: tuple[str, ...] = ()


class Question(abc.ABC):
    """A query in all its scenarios. `evaluations` of the model, in `copies`, make one sample."""

    result: ClassVar[type[Result]]
    evaluations = 1
    copies = 1

    def __init__(self, problem: Problem, bench: Bench, lower: Lower) -> None:
        self.problem, self.query, self.bench = problem, problem.query, bench
        self.means = Means(bench.sinks, bench.selection.design.unit)
        self.trackers: list[Tracker] = []
        self.build(lower)
        self._controls = [self.track(Statistic("E", (c,))) for c in bench.selection.controls]
        self.means.close(by_replicate=bool(self.binned))

    @abc.abstractmethod
    def build(self, lower: Lower) -> None:
        """Adds the trackers and terms that the query needs."""

    @abc.abstractmethod
    def read(self, tally: Tally) -> list[Reading]:
        """A reading for each scenario."""

    @staticmethod
    @abc.abstractmethod
    def blank() -> dict[str, Any]:
        """The result's own fields when nothing was sampled."""

    def track(self, statistic: Statistic) -> Tracker:
        kind = QuantileTracker if statistic.kind in ("Quantile", "CVaR") else MomentTracker
        self.trackers.append(kind(statistic, self.bench, self.means))
        return self.trackers[-1]

    @property
    def binned(self) -> list[QuantileTracker]:
        return [tracker for tracker in self.trackers if isinstance(tracker, QuantileTracker)]

    def averages(self, tally: Tally) -> tuple[list[Mean], Level, Callable[[Uncertain], Uncertain]]:
        """The terms' means, the level, and a function that improves an estimate made of them."""
        level = self.means.level(tally, self.query.confidence, len(self._controls))
        boosts = np.ones(len(self.means))
        for tracker in self.trackers:
            boosts[tracker.rows] = tracker[tracker.boost]
        means = self.means.read(tally, level, boosts)
        selection = self.bench.selection
        if selection.design.unit == "replicate" and not self._controls:
            return means, level, (lambda x: x) if selection.weighting.weighted else steadied
        zeros = [self._zero(tracker, means, tally, level) for tracker in self._controls]
        return means, level, lambda estimate: regressed(estimate, [z for z in zeros if z])

    def _zero(
        self, control: Tracker, means: list[Mean], tally: Tally, level: Level
    ) -> Uncertain | None:
        """A control's estimate of zero, unless it has no error bar to regress on."""
        estimate, verdict = control.read(means, tally, level)
        if verdict or level.freedom < 10:
            return None
        if (
            abs(estimate.value)
            > estimate.half_width(Level(1 - 1e-9, level.freedom)) * 1.5
            + 1e-12 / control[control.scales[0]]
        ):
            message = (
                f"a control's mean is not as given: it is off by {estimate.value:.3g}"
                f" ± {estimate.half_width(level):.2g}"
            )
            raise ModelError(message, self.query.span, "correct `mean=`, or remove the control")
        return estimate

    def shortfall(self, widths: Iterable[tuple[float, float]]) -> float:
        """The worst ratio of half-width to tolerance among these (value, half-width)."""
        worst = 0.0
        for value, width in widths:
            tolerance = self.problem.tolerance(value)
            if width != 0:
                worst = max(worst, width / tolerance if tolerance > 0 and width > 0 else math.inf)
        return worst
