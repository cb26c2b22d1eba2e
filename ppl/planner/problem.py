"""What a method is told about a query."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppl.graph.model import Query, Scenario, Statistic, Variable
from ppl.graph.node import Node
from ppl.planner.address import stable_hash
from ppl.planner.registry import Registry
from ppl.planner.space import Space

WORK_PER_SECOND = 3e10
"""Additions that two cores do in about a second. Budgets are counted in these, never in time."""

DEFAULT_WITHIN = 0.001
_PILOT_SIZE = 4096
_PILOT_NUMBERS = 2**20


def roots_of(statistics: Sequence[Statistic]) -> list[Node]:
    conditions = [s.condition for s in statistics if s.condition is not None]
    return [*(value for s in statistics for value in s.values), *conditions]


class Pilot(NamedTuple):
    """Independent samples: their coordinates, each root's values by id, and their mean work."""

    z: np.ndarray
    values: dict[int, np.ndarray]
    work: float


class Survey:
    """A first look at `roots` in a space, taken when first needed, and shared by their queries."""

    def __init__(self, space: Space, roots: Sequence[Node], seed: int) -> None:
        self.space, self.seed = space, seed
        self.roots = list({root.id: root for root in roots}.values())

    def at(self, z: np.ndarray) -> dict[int, np.ndarray]:
        return dict(zip((root.id for root in self.roots), self._function(z), strict=True))

    @functools.cached_property
    def _function(self) -> Callable[..., np.ndarray]:
        return self.space.function(self.roots)

    @functools.cached_property
    def pilot(self) -> Pilot:
        function, space = self._function, self.space
        rng = np.random.default_rng(stable_hash(self.seed, "survey"))
        before = space.work
        function(rng.standard_normal((space.dimension, 32)))
        work = max((space.work - before) / 32, 1)
        affordable = min(_PILOT_NUMBERS // space.dimension, int(WORK_PER_SECOND / 32 / work))
        z = rng.standard_normal((space.dimension, min(max(affordable, 32), _PILOT_SIZE)))
        return Pilot(z, self.at(z), work)


@dataclass(frozen=True, eq=False)
class Problem:
    """One query, in every scenario. The base scenario comes first.

    In a `rehearsal`, which is `ppl check`, a method checks its arguments but samples nothing.
    """

    queries: tuple[Query, ...]
    scenarios: tuple[Scenario, ...]
    variables: tuple[Variable, ...]
    seed: int
    registry: Registry
    survey: Survey
    rehearsal: bool = False

    @property
    def query(self) -> Query:
        return self.queries[0]

    @property
    def statistics(self) -> list[Statistic]:
        return [statistic for query in self.queries for statistic in query.statistics]

    @property
    def pilot(self) -> Pilot:
        """A few thousand plain samples of the statistics' values and conditions."""
        return self.survey.pilot

    @property
    def space(self) -> Space:
        """The normal space of `variables`. Its dimension is final once `pilot` has been read."""
        return self.survey.space

    def draw(self, variable: Variable) -> Node:
        """The variable's value, in one pass of its loops."""
        return next(s.draws[variable] for s in self.scenarios if variable in s.draws)
