"""Mixtures of continuous and discrete laws and point masses."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from ppl.distributions.declared import SEARCH_COST
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.listed import Listed
from ppl.distributions.numerics import table
from ppl.distributions.numerics.control import clamp, traced
from ppl.distributions.numerics.integral import Integral
from ppl.distributions.numerics.panels import Panels, cut
from ppl.distributions.numerics.search import solve
from ppl.distributions.truncation import truncate
from ppl.graph.node import Value, number
from ppl.graph.point import Point


def mix(parts: Sequence[Distribution], weights: Sequence[Value]) -> Distribution:
    total = sum(weights)
    flat: list[tuple[Distribution, Value]] = []
    for part, weight in zip(parts, weights, strict=True):
        if number(weight) != 0:
            inner = part.parts if isinstance(part, Mixed) else [(part, 1.0)]
            flat += [(each, share * (weight / total)) for each, share in inner]
    if len(flat) == 1:
        return flat[0][0]
    mixed = Mixed(flat)
    if mixed.constant and all(part.outcomes is not None for part, _ in flat):
        return Listed(*mixed.atoms())
    return mixed


class Mixed(Distribution):
    """`parts` pairs each distribution with its probability."""

    def __init__(self, parts: Sequence[tuple[Distribution, Value]]) -> None:
        self.parts = parts
        self.constant = all(part.constant and not traced(weight) for part, weight in parts)
        self.discrete = all(part.discrete for part, _ in parts)
        self.continuous = all(part.continuous for part, _ in parts)
        self.whole = all(part.whole for part, _ in parts)
        lows, highs = zip(*(part.support for part, _ in parts), strict=True)
        self.support = functools.reduce(np.minimum, lows), functools.reduce(np.maximum, highs)

    @property
    def cost(self) -> float:
        return table.COST + 15 if self._integrable else SEARCH_COST

    def atoms(self) -> tuple[np.ndarray, np.ndarray]:
        """The listed outcomes of all the parts, and their probabilities."""
        listed = [(part.outcomes, weight) for part, weight in self.parts if part.outcomes]
        values = np.concatenate([[], *(outcomes[0] for outcomes, _ in listed)])
        return values, np.concatenate([[], *(outcomes[1] * weight for outcomes, weight in listed)])

    def logpdf(self, x: Value) -> Value:
        if self.discrete or self.continuous:
            return self._log_sum(x, self.continuous)
        mass = self._log_sum(x, continuous=False)
        return np.where(mass > -np.inf, mass, self._log_sum(x, continuous=True))

    def tail(self, x: Value, upper: bool) -> Value:
        return np.minimum(sum(weight * part.tail(x, upper) for part, weight in self.parts), 1)

    def quantile(self, point: Point) -> Value:
        if not self._integrable:
            return solve(self, point, self.parts[0][0].quantile(point))
        x = self._table(point) if traced(point.u) else self._integral.quantile(point)
        return clamp(x, *self.support)

    def moments(self) -> Moments:
        weights = np.array([weight for _, weight in self.parts])
        means, sds = np.array([part.moments() for part, _ in self.parts], float).T
        mean = np.sum(weights * means)
        return mean, np.hypot.reduce(np.sqrt(weights) * np.hypot(sds, means - mean))

    def landmarks(self) -> Sequence[float]:
        return [x for part, _ in self.parts if part.continuous for x in part.landmarks()]

    def restricted(self, low: float, high: float) -> tuple[Distribution | None, float]:
        kept = [(*truncate(part, low, high), weight) for part, weight in self.parts]
        parts = [part for part, _, _ in kept if part]
        if not parts:
            return None, -np.inf
        logs = np.array([log_mass + np.log(weight) for part, log_mass, weight in kept if part])
        return mix(parts, list(np.exp(logs - logs.max()))), np.logaddexp.reduce(logs)

    @property
    def _integrable(self) -> bool:
        return self.constant and all(part.continuous or part.outcomes for part, _ in self.parts)

    def _log_sum(self, x: Value, continuous: bool) -> Value:
        chosen = [(part, weight) for part, weight in self.parts if part.continuous == continuous]
        terms = [part.logpdf(x) + np.log(weight) for part, weight in chosen]
        return functools.reduce(np.logaddexp, terms) if terms else -np.inf

    @functools.cached_property
    def _integral(self) -> Integral:
        values, mass = self.atoms()
        smooth = cut(lambda x: self._log_sum(x, True), *self.support, self.landmarks(), values)
        return Integral(Panels.joined([smooth, Panels.flat(values, values, np.log(mass))]))

    @functools.cached_property
    def _table(self) -> table.InversionTable:
        return table.InversionTable(self._integral.quantile)
