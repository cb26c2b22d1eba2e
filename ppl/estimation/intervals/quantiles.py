"""Quantile, Median and CVaR: the interval of a tail probability, turned into one of values."""

from __future__ import annotations

import math

import numpy as np

from ppl.estimation.intervals.binned import Binned, Grid
from ppl.estimation.intervals.means import Mean, Means
from ppl.estimation.intervals.tracker import Bench, Look, Tracker
from ppl.estimation.intervals.uncertain import Level, Uncertain, gains_nothing, linear
from ppl.estimation.intervals.verdicts import Verdict, gravest
from ppl.estimation.tally import Tally
from ppl.graph.bounds import bounds
from ppl.graph.model import Statistic
from ppl.graph.node import Value

FOCUS = np.array([-64, -16, -6, -3, -1.75, -1, -0.5, 0, 0.5, 1, 1.75, 3, 6, 16, 64])
"""Where a grid's edges go around a level, in half-widths of its interval."""

_FEWEST_EXCEEDANCES = 30


class QuantileTracker(Tracker):
    """A lower tail is handled as the upper tail of the negated value, to keep its digits."""

    pilot_size = 16384
    cells = 16

    def __init__(self, statistic: Statistic, bench: Bench, means: Means) -> None:
        lower = statistic.lower_tail if statistic.kind == "CVaR" else statistic.level < 0.5
        self.sign = -1.0 if lower else 1.0
        self.tail = statistic.level if lower else 1 - statistic.level
        super().__init__(statistic, bench, means)
        weight = self.weight(lambda node: node) * self.counts(lambda node: node)
        value = -self.roots[0] if lower else self.roots[0]
        self.limits = bounds(value)
        self.grid = Grid(bench, self.cells, value, weight)
        self.coarseness = 0.0
        self._last: tuple[Binned, float] | None = None

    @property
    def normalised(self) -> bool:
        return self.statistic.condition is not None

    def formulas(self, values: list[Value], look: Look) -> list[Value]:
        """The bins give the estimate. These show the largest weight in the tail, and excess."""
        excess = (self.sign * values[0] - look(self.centres[0])) * look(self.scales[0])
        in_tail = np.where(excess >= 0, 1.0, 0.0)
        return [in_tail, np.maximum(excess, 0.0)] if self.statistic.kind == "CVaR" else [in_tail]

    def centre(self, values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
        n = len(values)
        binned = Binned.of_samples(self.sign * values, weights, None if self.normalised else n)
        if not len(binned):
            return 0.0, 1.0
        shares = binned.masses[binned.find(self.tail) :]
        self._last = binned, 2 * (math.hypot(*shares) + shares.max())
        self.refit()
        return self[self.centres[0]], binned.highs[-1] - self[self.centres[0]]

    def tails_for_edges(self, margin: float) -> np.ndarray:
        return np.concatenate([[math.inf, 0], self.tail + FOCUS * margin])

    def refit(self) -> None:
        """Moves the grid to suit what was last read. Tallies made before this no longer fit it."""
        if self._last:
            binned, margin = self._last
            self.grid.place(binned.value(self.tails_for_edges(margin)))
            self[self.centres[0]] = np.nan_to_num(binned.value(self.tail))

    def binned(self, tally: Tally) -> Binned:
        return Binned(tally.bins[self.grid.row], None if self.normalised else tally.counts)

    def conclude(
        self, means: list[Mean], tally: Tally, level: Level
    ) -> tuple[Uncertain, Verdict | None]:
        binned = self.binned(tally)
        rare = self.too_rare(means[-1]) if self.statistic.condition is not None else None
        if not len(binned):
            nothing = Uncertain(math.nan, np.zeros(1), None, math.inf, math.inf)
            return nothing, rare or Verdict("no-hits", f"No sample had any weight. {self.advice}")
        estimate, margin = self.quantile(binned, self.tail, tally, level, self.heaviest(means[0]))
        self._last, self.coarseness = (binned, margin), binned.coarseness(self.tail, margin)
        seen = math.isfinite(estimate.half_width(level))
        if self.statistic.kind == "CVaR":
            seen &= len(means[0].sizes) >= _FEWEST_EXCEEDANCES
            estimate = self._tail_mean(binned, estimate, margin, tally, level, means[1])
        note = "Too few samples lie beyond this level. Use `importance`, or more samples."
        verdicts = [rare, None if seen else Verdict("no-hits", note), self.doubt(margin)]
        low, high = sorted(self.sign * limit for limit in self.limits)
        signed = linear(self.sign * estimate.value, (self.sign, estimate), limits=(low, high))
        return signed, gravest(verdicts)

    def heaviest(self, in_tail: Mean) -> float:
        """The greatest weight of a sample in the tail."""
        return float(in_tail.highest.max() / self[self.boost]) if self.weighting else 1.0

    def quantile(
        self, binned: Binned, tail: float, tally: Tally, level: Level, heaviest: float
    ) -> tuple[Uncertain, float]:
        """The quantile with `tail` above it, and the half-width of that probability's interval."""
        size = binned.sizes.sum()
        errors = tally.scatter(binned.above(tail), binned.sizes)
        chance = size / tally.count if self.normalised else 1.0
        plain = math.sqrt(tail * (1 - tail)) / math.sqrt(chance * tally.count)
        stderr = math.hypot(*errors)
        unit = self.bench.selection.design.unit
        as_plain = unit == "sample" or (unit == "replicate" and gains_nothing(stderr, plain))
        if as_plain and not self.weighting:
            errors, stderr = errors * (plain / stderr if stderr else 0), plain
        margin = level.t * stderr + level.guard * heaviest / size
        margin = max(margin, 1e-12 * tail, 1e-300)
        value, lower, upper = binned.value(np.array([tail, tail + margin, tail - margin]))
        low, high = binned.interval(tail, margin)
        slope = np.nan_to_num((upper - lower) / (2 * margin), posinf=0)
        spread = level.t * slope * math.hypot(*errors)
        slack = np.nan_to_num([value - low - spread, high - value - spread], posinf=math.inf)
        below, above = slack.tolist()
        plains = np.array([slope * plain])
        return Uncertain(value, slope * errors, plains, below, above, self.limits), margin

    def _tail_mean(
        self, binned: Binned, q: Uncertain, margin: float, tally: Tally, level: Level, term: Mean
    ) -> Uncertain:
        """q + E[(y - q)+] / tail (Rockafellar and Uryasev 2002), which splits an atom at q."""
        k, size = binned.find(self.tail), binned.sizes.sum()
        rest = slice(k + 1, None)
        excess = (binned.moments[:, rest] - q.value * binned.weights[:, rest]).sum(1)
        reach, width = binned.highs[k] - q.value, binned.highs[k] - binned.lows[k]
        if width > 0:
            excess = excess + binned.weights[:, k] * reach * (reach / width) / 2
        mean = excess.sum() / size
        centres = binned.moments[:, rest].sum(0) / binned.weights[:, rest].sum(0) - q.value
        plain = math.hypot(*(np.sqrt(binned.masses[rest]) * centres))
        plain = math.sqrt(max(1 - (mean / plain) ** 2, 0)) * plain if plain else 0.0
        plain /= math.sqrt(size if self.normalised else tally.count)

        units = self[self.scales[0]] * self[self.boost] * size / tally.count
        # The sum is least at the true quantile, so an error in q enters only to second order.
        slack = (
            binned.masses[k] * reach
            + margin * min(q.half_width(level), binned.highs[-1] - binned.lows[0]) / 4
        )
        below, above = (
            (guard / units + slack) / self.tail
            for guard in (term.estimate.below, term.estimate.above)
        )
        errors = tally.scatter(excess, binned.sizes) / self.tail
        value = q.value + mean / self.tail
        return Uncertain(value, errors, np.array([plain / self.tail]), below, above)
