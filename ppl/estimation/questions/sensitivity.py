"""`sensitivity`: Sobol indices and rank correlations, from three copies of the model.

With copies A and B, and A with one input taken from B, the first-order index is that of Saltelli
et al. (2010) and the total index that of Jansen (1999). Spearman's correlation is a mean over three
independent copies (Hoeffding 1948), so it needs no ranking, and ties count as mid-ranks.
"""

from __future__ import annotations

import dataclasses
import itertools
from typing import Any

import numpy as np

from ppl.errors import ModelError
from ppl.estimation.intervals.means import Term
from ppl.estimation.intervals.tracker import Tracker
from ppl.estimation.intervals.uncertain import Uncertain, correlation, ratio
from ppl.estimation.intervals.verdicts import Verdict
from ppl.estimation.questions.estimate import reported
from ppl.estimation.questions.question import Lower, Question, Reading
from ppl.estimation.results import Sensitivity
from ppl.estimation.tally import Tally
from ppl.graph.loops import stored
from ppl.graph.model import Scenario, Statistic, variables_of
from ppl.graph.node import Node, Value
from ppl.planner.problem import DEFAULT_WITHIN


@dataclasses.dataclass(frozen=True)
class _Rows:
    """Where one scenario's terms are among the means."""

    tracker: Tracker
    variance: int
    ranks: int
    indices: dict[str, tuple[int, int]]
    concordance: dict[str, tuple[int, int]]


class SensitivityQuestion(Question):
    result = Sensitivity
    copies = 3

    def build(self, lower: Lower) -> None:
        selection = self.bench.selection
        if selection.weighting.weighted or selection.controls:
            raise ModelError(
                "`sensitivity` cannot use weights or controls",
                self.query.span,
                "name no method, or one that only places the samples, such as `sobol`",
            )
        if not self.problem.variables:
            raise ModelError("this depends on no random variable", self.query.span)
        pairs = zip(self.problem.scenarios, self.problem.queries, strict=True)
        self._each = [self._terms(s, query.statistics[0].values[0], lower) for s, query in pairs]
        self.evaluations = self.copies + max(len(rows.indices) for rows in self._each)

    def _terms(self, scenario: Scenario, output: Node, lower: Lower) -> _Rows:
        variables = variables_of([output])
        groups = list(dict.fromkeys(scenario.groups[variable] for variable in variables))
        place = {variable: groups.index(scenario.groups[variable]) for variable in variables}
        scalars = [v for v in variables if v in scenario.draws and not v.loops]
        tracker = self.track(Statistic("Var", (output,)))
        roots = [(output - tracker.centres[0]) * tracker.scales[0]]

        def copy(k: int) -> list[Node]:
            inputs = [scenario.draws[variable] for variable in scalars]
            return lower([*roots, *inputs], lambda _: k)

        def swapped(group: Value) -> Node:
            return lower(roots, lambda v: np.where(group == place[v], 1.0, 0.0))[0]

        def mean(value: Value) -> int:
            self.bench.sinks.undefined_if(np.isnan(value))
            return self.means.add(Term(value, value))

        ys, *xs = zip(*map(copy, range(self.copies)), strict=True)
        a, b, _ = ys
        mixed = stored(len(groups), swapped)
        return _Rows(
            tracker,
            mean(sum((p - q) ** 2 for p, q in itertools.combinations(ys, 2)) * (1 / 6)),
            mean(_concordance(ys, ys)),
            {
                name: (mean(b * (mixed(k) - a)), mean((mixed(k) - a) ** 2 / 2))
                for k, name in enumerate(groups)
            },
            {
                variable.name: (mean(_concordance(x, ys)), mean(_concordance(x, x)))
                for variable, x in zip(scalars, xs, strict=True)
            },
        )

    @staticmethod
    def blank() -> dict[str, Any]:
        return {"first": {}, "total": {}, "rank": {}}

    def read(self, tally: Tally) -> list[Reading]:
        means, level, _ = self.averages(tally)
        x = [mean.estimate for mean in means]
        readings = []
        for rows in self._each:
            _, verdict = rows.tracker.read(means, tally, level)
            if rows.indices and not verdict and not x[rows.variance].value > 0:
                verdict = Verdict("no-hits", "The quantity never varied, so nothing drives it.")
            names = sorted(rows.indices, key=lambda name: -x[rows.indices[name][1]].value)
            found = {
                kind: {name: _share(x[rows.indices[name][k]], x[rows.variance]) for name in names}
                for k, kind in enumerate(("first", "total"))
            }
            found["rank"] = {
                name: correlation(x[both], x[own], x[rows.ranks])
                for name, (both, own) in rows.concordance.items()
                if x[own].value > 0
            }
            fields = {
                kind: {name: reported(index, verdict, level) for name, index in indices.items()}
                for kind, indices in found.items()
            }
            # Indices are shares already, so a tolerance in percent means percentage points.
            widths = [index.half_width(level) for kind in found.values() for index in kind.values()]
            shortfall = max(widths, default=0) / (self.query.within or DEFAULT_WITHIN)
            notes = tuple(rows.tracker.notes(tally)) if names else ("Nothing is random here.",)
            readings.append(Reading(fields, shortfall, verdict, notes=notes))
        return readings


def _concordance(x: tuple[Value, ...], y: tuple[Value, ...]) -> Value:
    """The sum of sign(x_i - x_j) sign(y_i - y_k) over the six orders of three copies."""
    (a, b, c), (p, q, r) = (
        [np.where(v[i] > v[j], 1.0, 0.0) - (v[i] < v[j]) for i, j in ((0, 1), (1, 2), (2, 0))]
        for v in (x, y)
    )
    return -(a * (q + r) + b * (p + r) + c * (p + q))


def _share(part: Uncertain, whole: Uncertain) -> Uncertain:
    return dataclasses.replace(ratio(part, whole), limits=(0, 1))
