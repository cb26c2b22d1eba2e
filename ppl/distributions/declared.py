"""A family's formulas, completed: the rest is derived, and every x is allowed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ppl.distributions import stack
from ppl.distributions.distribution import Distribution, Moments, Outcomes
from ppl.distributions.formulas import Formulas
from ppl.distributions.listed import Listed
from ppl.distributions.numerics import counts, quadrature, table
from ppl.distributions.numerics.control import clamp, traced
from ppl.distributions.numerics.integral import Integral
from ppl.distributions.numerics.panels import cut
from ppl.distributions.numerics.peaks import peaks
from ppl.distributions.numerics.search import solve
from ppl.errors import ModelError
from ppl.graph.lanes import parameter
from ppl.graph.node import Node, Value, as_node
from ppl.graph.ops import OPS
from ppl.graph.point import LEAST_UNIFORM, Point
from ppl.graph.walk import order

SEARCH_COST = 20_000
_QUADRATURE_COST = 200_000
_TABLE_FROM = 100
"""A closed form that costs more than this is tabulated, if its parameters are constant."""
_CALL_COST = OPS["special"].cost


class NoMass(ModelError):
    """A density that is zero wherever it was evaluated."""


class Declared(Distribution):
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        low, high = formulas.support
        self.support = _plain(low), _plain(high)
        self._nodes = [value for value in vars(formulas).values() if traced(value)]
        self.constant = not self._nodes
        self.whole = self.discrete = formulas.whole
        self.continuous, self.one_peak = not self.whole, formulas.one_peak

    @property
    def tabulated(self) -> bool:
        return self._formula_cost >= _CALL_COST

    @property
    def cost(self) -> float:
        if not self.constant:
            if self.formulas.has("quantile"):
                return stack.COST if self._stack else self._formula_cost
            return SEARCH_COST if self.formulas.has("cdf") or self.whole else _QUADRATURE_COST
        if self._formula_cost <= _TABLE_FROM:
            return self._formula_cost
        return self._listed.cost if self._listed else table.COST

    @property
    def outcomes(self) -> Outcomes | None:
        return self._listed.outcomes if self._listed else None

    @functools.cached_property
    def log_total(self) -> Value:
        """What `formulas.logpdf` exceeds the normalised density by."""
        if self.formulas.normalised:
            return 0.0
        if self.constant:
            return self._numerical.log_total
        return np.logaddexp(*self._log_sides)

    def logpdf(self, x: Value) -> Value:
        low, high = self.support
        outside = (x < low) | (x > high) | np.isinf(x)
        if self.whole:
            outside = outside | (np.floor(x) < x)
        inside = self.formulas.logpdf(clamp(np.floor(x) if self.whole else x, low, high))
        return np.where(outside, -np.inf, np.where(np.isnan(x), x, inside - self.log_total))

    def tail(self, x: Value, upper: bool) -> Value:
        low, high = self.support
        x = np.floor(x) if self.whole else x
        inside, name = clamp(x, low, high), "sf" if upper else "cdf"
        if self.formulas.has(name) and not (self.constant and self.tabulated):
            value = getattr(self.formulas, name)(inside)
        elif self.constant:
            value = self._numerical.tail(inside + 0.5 * self.whole, upper)
        else:
            value = self._summed_tail(inside, upper)
        before = (x < low) | (x == -np.inf) if self.whole else x <= low
        value = np.where(x >= high, 1.0 - upper, np.where(before, 1.0 * upper, value))
        return np.where(np.isnan(x), x, value)

    def quantile(self, point: Point) -> Value:
        if not self.constant:
            if not self.formulas.has("quantile"):
                return solve(self, point, self._guess(point))
            return ((traced(point.u) and self._stack) or self.formulas).quantile(point)
        if self._formula_cost <= _TABLE_FROM and not self._is_quicker_by_score(point):
            return self.formulas.quantile(point)
        if self._listed:
            return self._listed.quantile(point)
        x = self._table(point) if traced(point.u) else self._exact(point)
        return clamp(np.rint(x) if self.whole else x, *self.support)

    def moments(self) -> Moments:
        if self.formulas.has("moments"):
            return self.formulas.moments()
        return self._listed.moments() if self._listed else self._integral.moments(*self.support)

    def landmarks(self) -> Sequence[float]:
        return self._landmarks

    def _is_quicker_by_score(self, point: Point) -> bool:
        """Under a copula, a table saves the normal cdf that a closed form would need."""
        if self.whole or not traced(point.known_z) or point.least < LEAST_UNIFORM:
            return False
        formula = as_node(self.formulas.quantile(Point.from_normal(parameter("z"))))
        return any(node.op == "signed_tail" for node in order([formula])) and self._table.has_scores

    @functools.cached_property
    def _landmarks(self) -> list[float]:
        if self.formulas.has("landmarks"):
            inner = self.formulas.landmarks()
        else:
            logpdf = self.formulas.logpdf
            inner = peaks((lambda x: logpdf(np.rint(x))) if self.whole else logpdf, *self.support)
        return [float(x) for x in (*inner, *self.support) if np.isfinite(x)]

    @functools.cached_property
    def _formula_cost(self) -> float:
        if not self.formulas.has("quantile"):
            return np.inf
        if not self.formulas.closed_form:
            return SEARCH_COST / 2
        given = {node.id for node in self._nodes}
        traced_once = as_node(self.formulas.quantile(Point(parameter("u"), parameter("v"))))
        return sum(
            OPS[node.op].cost if node.op in OPS else _CALL_COST * (node.op == "opaque")
            for node in order([traced_once], lambda node: node.id not in given)
        )

    @functools.cached_property
    def _stack(self) -> stack.Stack | None:
        return stack.stack(self.formulas) if self._formula_cost >= _CALL_COST else None

    @functools.cached_property
    def _listed(self) -> Listed | None:
        if not (self.whole and self.constant):
            return None
        found = counts.listing(self.formulas.logpdf, *self.support, self._landmarks)
        if found is not None and not len(found[0]):
            raise NoMass("the probabilities are all zero")
        return None if found is None else Listed.from_logs(*found)

    @functools.cached_property
    def _integral(self) -> Integral:
        divide = counts.cut_counts if self.whole else cut
        panels = divide(self.formulas.logpdf, *self.support, self._landmarks)
        if not len(panels.left):
            hint = "if it is a long product that underflows, give its log with `logdensity`"
            raise NoMass("the density is zero everywhere in its range", hint=hint)
        return Integral(panels)

    @property
    def _numerical(self) -> Listed | Integral:
        return self._listed or self._integral

    def _exact(self, point: Point) -> Value:
        return (self._integral if self.tabulated else self.formulas).quantile(point)

    @functools.cached_property
    def _table(self) -> table.InversionTable:
        return table.InversionTable(self._exact)

    @functools.cached_property
    def _pivot(self) -> Value:
        """A point amid the mass, from which each tail falls away."""
        logpdf = self.formulas.logpdf
        if not self.whole:
            return quadrature.peak(logpdf, *self.support)
        if self.formulas.has("moments"):
            return np.floor(self.formulas.moments()[0])
        return np.floor(quadrature.peak(lambda x: logpdf(np.rint(x)), *self.support))

    @functools.cached_property
    def _log_sides(self) -> list[Value]:
        return [self._log_beyond(self._pivot, upper) for upper in (np.False_, np.True_)]

    def _summed_tail(self, x: Value, upper: bool) -> Value:
        beyond = x >= self._pivot
        if self.whole:
            near = np.minimum(np.exp(self._log_beyond(x, beyond) - self.log_total), 1)
            return np.where(beyond == upper, near, 1 - near)
        end = np.where(beyond == upper, self.support[upper], self._pivot)
        log = quadrature.log_integral(self.formulas.logpdf, x, end)
        log = np.where(beyond == upper, log, np.logaddexp(log, self._log_sides[upper]))
        return np.minimum(np.exp(log - self.log_total), 1)

    def _log_beyond(self, x: Value, upper: Value) -> Value:
        low, high = self.support
        end = np.where(upper, high, low)
        if not self.whole:
            return quadrature.log_integral(self.formulas.logpdf, x, end)
        start = np.where(upper, x + 1, x)
        total = quadrature.log_sum(self.formulas.logpdf, np.minimum(start, high), end)
        return np.where(start > high, -np.inf, total)

    def _guess(self, point: Point) -> Value:
        if not self.formulas.has("moments"):
            return np.nan if self.formulas.has("cdf") else self._pivot
        mean, sd = self.formulas.moments()
        guess = mean + sd * point.z
        return guess if self.whole else np.where(guess > self.support[0], guess, mean)


def declare(made: Formulas | Distribution) -> Distribution:
    """Equal constant formulas give one distribution, and so share its table."""
    if isinstance(made, Distribution):
        return made
    if not made.has("logpdf"):
        raise ModelError(
            f"the family {type(made).__name__} has no `logpdf`",
            hint="its plugin must give one: truncation, weights and moments are computed from it",
        )
    values = vars(made)
    if all(isinstance(value, float) for value in values.values()):
        kind: Any = type(made)
        return _shared(kind, **values)
    return Declared(made)


@functools.lru_cache(maxsize=1024)
def _shared(kind: Callable[..., Formulas], /, **values: float) -> Declared:
    return Declared(kind(**{name: np.float64(value) for name, value in values.items()}))


def _plain(x: Value) -> Value:
    return x if isinstance(x, Node) else np.float64(x)
