"""The compiled model that a search walks over, and the goals that it walks towards."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ppl.plugin import (
    ModelError,
    Node,
    Problem,
    Space,
    Statistic,
    Value,
    as_node,
    given,
    parameter,
    roots_of,
)
from ppl_plugins.importance.bidding import HANDLING, Need, rarity
from ppl_plugins.importance.exploration.margins import Reader, Ways, every
from ppl_plugins.importance.exploration.readings import Readings
from ppl_plugins.importance.influence import FARTHEST, tail_of, upper_quantile

WHOLE = -1
Margin: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From points (dimension, ...), and for each a way's number or `WHOLE`, to their margins."""

_PICK: Value = given(2**30)  # rows are clamped, so this is the last one whatever the dimension
_CALL = 10_000  # Python spends as long on one call of the kernel as on this many numbers
_FORKING = ("multiply", "branch", "maximum", "lt", "le", "eq", "both", "either", "negation")


@dataclass(frozen=True, eq=False)
class Goal:
    """An event that matters to a statistic. A quantile's has a `level`, which the search finds."""

    statistic: Statistic
    ways: Ways
    level: Node | None = None


def goals_of(problem: Problem, needs: Sequence[Need]) -> list[Goal]:
    """Rare conditions, tails, and the events outside which a value is its usual one."""
    reader, pilot = Reader(), problem.pilot.values
    goals: dict[Node, Goal] = {}

    def add(statistic: Statistic, parts: list[Ways], level: Node | None = None) -> None:
        ways = every(parts)
        goals.setdefault(ways.whole, Goal(statistic, ways, level))

    for statistic, baseline, *_ in needs:
        value, condition = statistic.values[0], statistic.condition
        holds = np.ones_like(pilot[value.id]) if condition is None else pilot[condition.id] > 0
        given_that = [] if condition is None else [reader.event(condition)]
        if holds.mean() < rarity(problem):
            add(statistic, given_that)
        if statistic.kind in ("Quantile", "CVaR"):
            sign, tail = tail_of(statistic)
            level = parameter(f"level {len(goals)}")
            if tail < 0.2:
                add(statistic, [*given_that, reader.below(level, as_node(sign * value))], level)
        elif (holds * (pilot[value.id] != baseline)).mean() < rarity(problem):
            if statistic.kind == "P":
                add(statistic, [*given_that, reader.event(value, baseline == 0)])
            elif condition is None or value.op in _FORKING:
                add(statistic, [*given_that, reader.event(as_node(value - baseline))])
    return list(goals.values())


class Terrain:
    """One kernel gives the statistics' values, the goals' margins and the variables.

    `spent` is the work done so far, which a search keeps near its `budget`.
    """

    def __init__(
        self, problem: Problem, goals: Sequence[Goal], reach: int, budget: float, evaluations: int
    ) -> None:
        self.space = Space(problem.registry, problem.variables, problem.seed, reach=reach)
        self.space.evaluations = evaluations
        self.readings = Readings(problem, _PICK)
        self.goals, self.budget, self._handling = goals, budget, 0.0
        self.levels = {goal.level.attr: 0.0 for goal in goals if goal.level is not None}
        self._roots = list(dict.fromkeys(roots_of(problem.statistics)))
        margins = [
            as_node(np.where(_PICK < 0, ways.whole, ways.margin(_PICK)))
            for ways in (goal.ways for goal in goals)
        ]
        late = sum(
            variable.total(loop.counter >= reach)
            for variable in problem.variables
            for loop in variable.loops
            if loop.most_passes is None
        )
        self._columns = [*margins, *self._roots, *self.readings.columns, as_node(late)]
        self._function = self.space.function(self._columns)
        self.dimension = self.space.dimension

    @property
    def spent(self) -> float:
        return self.space.work + self._handling

    @property
    def exhausted(self) -> bool:
        return self.spent > self.budget

    def charge(self, numbers: float) -> None:
        self._handling += HANDLING * numbers

    def set_levels(self, values: dict[int, np.ndarray], weight: np.ndarray) -> None:
        """Moves each quantile's level to where these weighted samples put it."""
        for goal in self.goals:
            if goal.level is not None:
                statistic, (sign, tail) = goal.statistic, tail_of(goal.statistic)
                value, condition = sign * values[statistic.values[0].id], statistic.condition
                share = weight if condition is None else weight * (values[condition.id] > 0)
                level = upper_quantile(value, share, tail * share.sum())
                if share[value >= level].sum() > 10 * tail * share.sum():  # an atom
                    level = np.nextafter(level, np.inf)
                self.levels[goal.level.attr] = level

    def margin(self, goal: Goal) -> Margin:
        """An undefined margin is infinite, so that the search stays away."""
        row = self.goals.index(goal)
        return lambda z, picks: np.fmin(self._rows(z, picks)[row], np.inf)

    def values(self, z: np.ndarray) -> dict[int, np.ndarray]:
        rows = self._rows(z, WHOLE)[len(self.goals) :]
        return {root.id: row for root, row in zip(self._roots, rows, strict=False)}

    def variables(self, z: np.ndarray, passes: np.ndarray) -> np.ndarray:
        """The columns of `readings`, in the given pass of each loop."""
        return self._rows(z, passes)[len(self.goals) + len(self._roots) : -1]

    def is_noisy(self, z: np.ndarray) -> bool:
        """Whether the model, at these points, also draws numbers that have no coordinate."""
        if self.space.complete or not self.space.coordinates.fits:
            return not self.space.complete
        return bool((self._rows(z, WHOLE)[-1] > 0).mean() > 0.002)

    def _rows(self, z: np.ndarray, picks: np.ndarray | int) -> np.ndarray:
        shape = np.broadcast_shapes(z.shape[1:], np.shape(picks))
        matrix = np.empty((self.dimension + 1, *shape))
        np.clip(z, -FARTHEST, FARTHEST, out=matrix[:-1])
        matrix[-1] = picks
        rows = self._run(matrix.reshape(len(matrix), -1), tries=6)
        return rows.reshape(len(rows), *shape)

    def _run(self, matrix: np.ndarray, tries: int) -> np.ndarray:
        """A point that makes the model fail is undefined, along with the others as far out."""
        rows = np.full((len(self._columns), matrix.shape[1]), np.nan)
        if not (tries and matrix.size):
            return rows
        self.charge(matrix.size + _CALL)
        try:
            return self._function(matrix, self.levels)
        except ModelError:
            self.charge(100 * _CALL)
        extent = abs(matrix[:-1]).max(axis=0)
        nearer = extent < 0.7 * extent.max()
        rows[:, nearer] = self._run(matrix[:, nearer], tries - 1)
        return rows
