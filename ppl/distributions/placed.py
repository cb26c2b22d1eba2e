"""Location and scale, kept apart from the shape so that random ones leave its table alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl.distributions.declared import declare
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.formulas import Formulas
from ppl.distributions.listed import Listed
from ppl.distributions.numerics.control import clamp, traced
from ppl.graph.node import Value, number
from ppl.graph.point import Point


def placed(standard: Formulas | Distribution, loc: Value = 0.0, scale: Value = 1.0) -> Distribution:
    """`loc + scale * X` for a continuous X. A scale of zero gives a constant."""
    if number(scale) == 0 and not traced(loc):
        return Listed([loc], [1.0])
    return Placed(declare(standard), loc, scale)


def spanning(standard: Formulas, low: Value, high: Value) -> Distribution:
    """A shape on [0, 1], stretched over [low, high]."""
    distribution = placed(standard, low, high - low)
    if isinstance(distribution, Placed):
        distribution.support = low, high  # low + (high - low) can round past high
    return distribution


class Placed(Distribution):
    def __init__(self, standard: Distribution, loc: Value, scale: Value) -> None:
        self._standard, self._loc, self._scale = standard, loc, scale
        self.constant = standard.constant and not traced(loc, scale)
        low, high = standard.support
        self.support = self._end(low), self._end(high)

    @property
    def cost(self) -> float:
        return self._standard.cost + 2

    @property
    def tabulated(self) -> bool:
        return self._standard.tabulated

    def logpdf(self, x: Value) -> Value:
        density = self._standard.logpdf(self._standardised(x)) - np.log(self._scale)
        atom = np.where(x == self._loc, 0.0, -np.inf)
        return np.where(self._scale == 0, atom, density)

    def tail(self, x: Value, upper: bool) -> Value:
        atom = np.where(x < self._loc, 1.0 * upper, 1.0 - upper)
        return np.where(self._scale == 0, atom, self._standard.tail(self._standardised(x), upper))

    def quantile(self, point: Point) -> Value:
        standard = self._standard.quantile(point)
        if self._standard.constant and not self.constant:  # The law as a whole cannot be a table.
            standard = point.monotone(standard)
        x = self._loc + self._scale * standard
        exact = number(self._loc) == 0 or number(self._standard.support[1]) != 1
        return x if exact else clamp(x, -np.inf, self.support[1])

    def moments(self) -> Moments:
        mean, sd = (np.nan if x is None else x for x in self._standard.moments())
        return self._loc + self._scale * mean, self._scale * sd

    def landmarks(self) -> Sequence[float]:
        inner = (x for x in self._standard.landmarks() if x not in self._standard.support)
        ends = [end for end in self.support if np.isfinite(end)]
        return [*(self._loc + self._scale * x for x in inner), *ends]

    def _standardised(self, x: Value) -> Value:
        return (x - self._loc) / self._scale

    def _end(self, end: Value) -> Value:
        return np.where(np.isinf(end), end, self._loc + self._scale * end) + 0.0
