"""`estimate`: a formula of statistics, and each scenario's difference from the base."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ppl.backend import evaluate
from ppl.errors import ModelError
from ppl.estimation.intervals.tracker import Tracker
from ppl.estimation.intervals.uncertain import Level, Uncertain, finite, linear
from ppl.estimation.intervals.verdicts import Verdict, gravest
from ppl.estimation.questions.question import Lower, Question, Reading
from ppl.estimation.results import Estimate, Number
from ppl.estimation.tally import Tally
from ppl.graph.bounds import divisors
from ppl.graph.lanes import SAMPLE
from ppl.graph.model import Query, Statistic, statistic
from ppl.graph.node import Table
from ppl.graph.walk import substitute


class EstimateQuestion(Question):
    result = Estimate

    def build(self, lower: Lower) -> None:
        self._each = [[self.track(s) for s in query.statistics] for query in self.problem.queries]
        self._histories: list[dict[int, Number]] = [{} for _ in self._each]
        self._paired = [self._pair(query) for query in self.problem.queries]

    def _pair(self, query: Query) -> Tracker | None:
        """The mean of a scenario's differences from the base, which vary far less than either."""
        if query is self.query or self.bench.selection.weighting.weighted:
            return None
        if any(
            q.formula is not statistic(0)
            or q.statistics[0].kind not in ("E", "P")
            or q.statistics[0].condition is not None
            for q in (query, self.query)
        ):
            return None
        difference = query.statistics[0].values[0] - self.query.statistics[0].values[0]
        tracker = self.track(Statistic("E", (difference,)))
        tracker.watched = False
        return tracker

    @staticmethod
    def blank() -> dict[str, Any]:
        return dataclasses.asdict(Number(None))

    def read(self, tally: Tally) -> list[Reading]:
        means, level, improved = self.averages(tally)
        readings: list[Reading] = []
        base: tuple[Uncertain, Verdict | None] | None = None
        for query, trackers, paired, history in zip(
            self.problem.queries, self._each, self._paired, self._histories, strict=True
        ):
            parts = [tracker.read(means, tally, level) for tracker in trackers]
            verdict = gravest(verdict for _, verdict in parts)
            estimate, flaw = _formula(query, [improved(x) for x, _ in parts], level, verdict)
            verdict = verdict or flaw
            history[tally.count] = number = reported(estimate, verdict, level)
            regions = self.bench.selection.weighting.regions
            fields = {
                **dataclasses.asdict(number),
                "curve": query.curve,
                "history": sorted(history.items()),
                "regions": [r for s in query.statistics for r in regions.get(s, ())],
            }
            if base:
                difference = linear(estimate.value - base[0].value, (1, estimate), (-1, base[0]))
                if paired and not (direct := paired.read(means, tally, level))[1]:
                    difference = improved(direct[0])
                fields["difference"] = reported(difference, gravest([verdict, base[1]]), level)
            base = base or (estimate, verdict)
            shortfall = self.shortfall([(estimate.value, estimate.half_width(level))])
            notes = tuple(note for tracker in trackers for note in tracker.notes(tally))
            gain = None if verdict else estimate.gain
            readings.append(Reading(fields, shortfall, verdict, gain, notes))
        return readings


def reported(estimate: Uncertain, verdict: Verdict | None, level: Level) -> Number:
    """The part of an estimate that its verdict leaves standing."""
    if verdict is None:
        return estimate.number(level)
    if verdict.status == "no-hits":
        return dataclasses.replace(estimate.number(level), stderr=None)
    return Number(finite(estimate.value))


def _formula(
    query: Query, parts: Sequence[Uncertain], level: Level, verdict: Verdict | None
) -> tuple[Uncertain, Verdict | None]:
    """Carries errors through the formula by its secants, so that kinks and curvature count."""
    if query.formula is statistic(0):
        return parts[0], None
    ends = [part.interval(level) for part in parts]
    tables = {}
    for k, part in enumerate(parts):
        points = np.full(2 * len(parts) + 1, part.value)
        points[2 * k + 1 : 2 * k + 3] = ends[k]
        tables[statistic(k).id] = Table(points)[SAMPLE]
    (values,) = evaluate(substitute([query.formula], tables), count=2 * len(parts) + 1)
    value, changes = values[0], (values[1:] - values[0]).reshape(-1, 2)
    if not verdict and not np.isfinite(values).any():
        shown = ", ".join(f"{part.value:.4g}" for part in parts)
        hint = f"the queries in it came out as {shown}" if parts else None
        raise ModelError("this formula has no finite value", query.span, hint)

    terms, below, above = [], 0.0, 0.0
    floor = 0.0 if len(parts) > 1 else -math.inf
    for part, (low, high), (down, up) in zip(parts, ends, changes, strict=True):
        slope = float(np.nan_to_num((up - down) / (high - low), posinf=0, neginf=0))
        spread = abs(slope) * level.t * part.stderr
        terms.append((slope, part))
        below += np.max([np.max([-down, -up, 0]) - spread, floor])
        above += np.max([np.max([down, up, 0]) - spread, floor])
    estimate = dataclasses.replace(linear(value, *terms), below=below, above=above)
    if math.isfinite(value + below + above) and not _has_pole(query, ends):
        return estimate, None
    note = "The formula is undefined or infinite within the intervals of its queries."
    unbounded = dataclasses.replace(estimate, below=math.inf, above=math.inf)
    return unbounded, Verdict("not-converged", note)


def _has_pole(query: Query, ends: Sequence[tuple[float, float]]) -> bool:
    known = {statistic(k).id: interval for k, interval in enumerate(ends)}
    return any(math.isfinite(high - low) for low, high in divisors(query.formula, known))
