"""`describe`: moments, percentiles and coverage intervals, each with its own error."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ppl.estimation.intervals.binned import Binned
from ppl.estimation.intervals.quantiles import FOCUS, QuantileTracker
from ppl.estimation.intervals.uncertain import Level, Uncertain
from ppl.estimation.intervals.verdicts import Verdict, gravest
from ppl.estimation.questions.estimate import reported
from ppl.estimation.questions.question import Lower, Question, Reading
from ppl.estimation.questions.shape import cumulative, histogram
from ppl.estimation.questions.shortest import shortest
from ppl.estimation.results import Description, Histogram, Number, Percentiles
from ppl.estimation.tally import Tally

PERCENTILES = ("1", "2.5", "5", "10", "20", "25", "50", "75", "80", "90", "95", "97.5", "99")


class _ShapeTracker(QuantileTracker):
    """Bins over the whole distribution, finest at the ends of the symmetric interval."""

    pilot_size = 32768
    cells = 128
    outside = 0.025

    @property
    def normalised(self) -> bool:
        return True

    def formulas(self, values: list[Any], look: Any) -> list[Any]:
        return [np.ones_like(values[0])]

    def tails_for_edges(self, margin: float) -> np.ndarray:
        def near(tail: float, offsets: Any) -> Any:
            return tail + np.multiply(offsets, margin * 2 * math.sqrt(tail * (1 - tail)))

        spread = [0, *np.geomspace(1e-4, 0.06, 12), *np.linspace(0.075, 0.48, 25), 0.5 - margin]
        percentiles = [near(tail, [-1, 1]) for tail in (0.01, 0.05, 0.1, 0.2, 0.25)]
        half = np.concatenate([spread, *percentiles, near(self.outside, FOCUS)])
        return np.concatenate([half, [0.5], 1 - half])


class DescribeQuestion(Question):
    result = Description

    def build(self, lower: Lower) -> None:
        self._each = []
        for (statistic,) in (query.statistics for query in self.problem.queries):
            mean, sd = (self.track(dataclasses.replace(statistic, kind=k)) for k in ("E", "SD"))
            median = dataclasses.replace(statistic, kind="Quantile", level=0.5)
            shape = _ShapeTracker(median, self.bench, self.means)
            shape.outside = (1 - self.query.confidence) / 2
            self.trackers.append(shape)
            self._each.append((mean, sd, shape))

    @staticmethod
    def blank() -> dict[str, Any]:
        ends = {"from": Number(None), "to": Number(None)}
        return {
            "mean": None,
            "sd": None,
            "percentiles": Percentiles.fromkeys(PERCENTILES, Number(None)),
            "shortest": ends,
            "symmetric": ends,
            "histogram": Histogram([], values=[]),
            "cumulative": [],
        }

    def read(self, tally: Tally) -> list[Reading]:
        means, level, improved = self.averages(tally)
        readings = []
        for *moments, shape in self._each:
            _, verdict = shape.read(means, tally, level)
            binned = shape.binned(tally)
            if not len(binned):
                readings.append(Reading(self.blank(), math.inf, verdict))
                continue
            heaviest = shape.heaviest(means[shape.rows[0]])

            def quantile(
                tail: float, s: Any = shape, b: Binned = binned, w: float = heaviest
            ) -> Any:
                return s.quantile(b, tail, tally, level, w)

            fields, ends = self._spread(shape, binned, quantile, level)
            parts = [tracker.read(means, tally, level) for tracker in moments]
            parts = [(improved(x), flaw) for x, flaw in parts]
            fields |= _moments(parts, level)
            (mean, mean_flaw), (_, sd_flaw) = parts
            if not mean_flaw:
                ends.append((mean.value, mean.half_width(level)))
            shortfall = self.shortfall(ends)
            flaws = {"mean": mean_flaw, "sd": sd_flaw or mean_flaw}
            if any(flaw and not flaw.final for flaw in flaws.values()) and not self.query.within:
                shortfall = math.inf
            verdict = gravest(
                [verdict, *(f for f in flaws.values() if f and f.status == "bad-weights")]
            )
            notes = [f"No error bar for the {name}. {f.note}" for name, f in flaws.items() if f]
            gain = None if mean_flaw else mean.gain
            readings.append(
                Reading(fields, shortfall, verdict, gain, (*notes[:1], *moments[0].notes(tally)))
            )
        return readings

    def _spread(
        self,
        shape: _ShapeTracker,
        binned: Binned,
        quantile: Callable[[float], tuple[Uncertain, float]],
        level: Level,
    ) -> tuple[dict[str, Any], list[tuple[float, float]]]:
        """The fields that come from the bins, and the coverage intervals' ends and widths."""
        tails = {"from": 1 - shape.outside, "to": shape.outside}
        symmetric = {end: quantile(tail) for end, tail in tails.items()}
        narrowest = shortest(binned, self.query.confidence, quantile, shape.limits, level)
        # Finer bins are worth a fresh start only for a written tolerance, or after a poor pilot.
        coarse = [binned.coarseness(tails[end], margin) for end, (_, margin) in symmetric.items()]
        blurred = (
            np.max(binned.masses * (binned.highs > binned.lows)) > 0.01 + 4 / binned.sizes.sum()
        )
        shape.coarseness = math.inf if blurred else max(coarse) if self.query.within else 0.0
        fields = {
            "percentiles": Percentiles(
                {p: quantile(1 - float(p) / 100)[0].number(level) for p in PERCENTILES}
            ),
            "symmetric": {end: x.number(level) for end, (x, _) in symmetric.items()},
            "shortest": {end: x.number(level) for end, x in narrowest.items()},
            "histogram": histogram(binned),
            "cumulative": cumulative(binned),
        }
        ends = [*(x for x, _ in symmetric.values()), *narrowest.values()]
        return fields, [(x.value, x.half_width(level)) for x in ends]


def _moments(parts: list[tuple[Uncertain, Verdict | None]], level: Level) -> dict[str, Any]:
    """A mean with no variance leaves no sd. A moment that exists but has no error bar is bare."""
    (mean, mean_flaw), (sd, sd_flaw) = parts
    no_variance = mean_flaw is not None and mean_flaw.final and mean_flaw.status == "heavy-tail"
    return {
        "mean": None if mean_flaw and not mean_flaw.exists else reported(mean, mean_flaw, level),
        "sd": None
        if no_variance or (sd_flaw and not sd_flaw.exists)
        else reported(sd, sd_flaw or mean_flaw, level),
    }
