"""Families of whole numbers."""

from __future__ import annotations

import numpy as np

from ppl.distributions.arguments import COUNT, NON_NEGATIVE, POSITIVE, PROBABILITY, WHOLE, Check
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.formulas import Formulas, exponential
from ppl.distributions.listed import Listed
from ppl.distributions.numerics import gamma
from ppl.distributions.numerics.control import traced
from ppl.distributions.numerics.search import TIE
from ppl.distributions.univariate import family
from ppl.graph.lookups import Choice
from ppl.graph.node import Value, number
from ppl.graph.point import Point

_CHANCE = Check(lambda p: (p > 0) & (p <= 1), "above 0 and at most 1")
_FEW, _MANY = 8, 1 << 15
"""Between these sizes, a table is no slower, and can come to hold what the draw is an index to."""


class Count(Formulas):
    whole = one_peak = True

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.inf

    def landmarks(self) -> list[float]:
        return [np.floor(self.moments()[0])]


class Coin(Count):
    p: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, 1.0

    def logpdf(self, x: Value) -> Value:
        return np.log(np.where(x > 0, self.p, 1 - self.p))

    def cdf(self, x: Value) -> Value:
        return 1 - self.p

    def sf(self, x: Value) -> Value:
        return self.p

    def quantile(self, point: Point) -> Value:
        heads = point.v < self.p
        if not point.is_from_bits:
            heads = np.where(self.p < 0.5, heads, point.u > 1 - self.p)
        return np.where(heads, 1.0, 0.0)


@family(p=PROBABILITY)
def Bernoulli(p: Value) -> Formulas | Distribution:
    return Coin(p) if traced(p) else Listed([0.0, 1.0], [1 - p, p])


@family(n=COUNT, p=PROBABILITY)
class Binomial(Count):
    n: Value
    p: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return np.where(self.p == 1, self.n, 0.0), np.where(self.p == 0, 0.0, self.n)

    def logpdf(self, x: Value) -> Value:
        return gamma.log_binomial_term(x, self.n - x, self.p, 1 - self.p)

    def cdf(self, x: Value) -> Value:
        return gamma.beta_tail(x + 1, self.n - x, self.p, upper=True)

    def sf(self, x: Value) -> Value:
        return gamma.beta_tail(x + 1, self.n - x, self.p, upper=False)

    def moments(self) -> Moments:
        return self.n * self.p, np.sqrt(self.n * self.p * (1 - self.p))


@family(mean=NON_NEGATIVE)
class Poisson(Count):
    mean: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.where(self.mean == 0, 0.0, np.inf)

    def logpdf(self, x: Value) -> Value:
        return gamma.log_poisson_term(x, self.mean)

    def cdf(self, x: Value) -> Value:
        return gamma.gamma_tail(x + 1, self.mean, upper=True)

    def sf(self, x: Value) -> Value:
        return gamma.gamma_tail(x + 1, self.mean, upper=False)

    def moments(self) -> Moments:
        return self.mean, np.sqrt(self.mean)


@family(p=_CHANCE)
class Geometric(Count):
    p: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 1.0, np.where(self.p == 1, 1.0, np.inf)

    def logpdf(self, x: Value) -> Value:
        return np.log(self.p) + np.where(x == 1, 0.0, (x - 1) * np.log1p(-self.p))

    def cdf(self, x: Value) -> Value:
        return -np.expm1(x * np.log1p(-self.p))

    def sf(self, x: Value) -> Value:
        return np.exp(x * np.log1p(-self.p))

    def quantile(self, point: Point) -> Value:
        return np.maximum(np.ceil(exponential(point) * ((TIE / 100 - 1) / np.log1p(-self.p))), 1)

    def moments(self) -> Moments:
        return 1 / self.p, np.sqrt(1 - self.p) / self.p


@family(r=POSITIVE, p=_CHANCE)
class NegativeBinomial(Count):
    r: Value
    p: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.where(self.p == 1, 0.0, np.inf)

    def logpdf(self, x: Value) -> Value:
        return gamma.log_binomial_term(self.r, x, self.p, 1 - self.p) - np.log1p(x / self.r)

    def cdf(self, x: Value) -> Value:
        return gamma.beta_tail(self.r, x + 1, self.p, upper=False)

    def sf(self, x: Value) -> Value:
        return gamma.beta_tail(self.r, x + 1, self.p, upper=True)

    def moments(self) -> Moments:
        return self.r * (1 - self.p) / self.p, np.sqrt(self.r * (1 - self.p)) / self.p


@family(
    total=COUNT, successes=COUNT, draws=COUNT, ordered=[("successes", "total"), ("draws", "total")]
)
class Hypergeometric(Count):
    total: Value
    successes: Value
    draws: Value

    @property
    def support(self) -> tuple[Value, Value]:
        least = np.maximum(self.draws + self.successes - self.total, 0)
        return least, np.minimum(self.draws, self.successes)

    def logpdf(self, x: Value) -> Value:
        size, left = np.maximum(self.total, 1), self.total - self.draws
        p, q = self.draws / size, left / size
        drawn = gamma.log_binomial_term(x, self.successes - x, p, q)
        failures = gamma.log_binomial_term(self.draws - x, left - (self.successes - x), p, q)
        return drawn + failures - gamma.log_binomial_term(self.draws, left, p, q)

    def moments(self) -> Moments:
        share = self.successes / np.maximum(self.total, 1)
        correction = (self.total - self.draws) / np.maximum(self.total - 1, 1)
        return self.draws * share, np.sqrt(self.draws * share * (1 - share) * correction)


@family(low=WHOLE, high=WHOLE, ordered=[("low", "high")])
class DiscreteUniform(Count):
    low: Value
    high: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return self.low, self.high

    @property
    def _size(self) -> Value:
        return self.high - self.low + 1

    def logpdf(self, x: Value) -> Value:
        return -np.log(self._size)

    def cdf(self, x: Value) -> Value:
        return (x - self.low + 1) / self._size

    def sf(self, x: Value) -> Value:
        return (self.high - x) / self._size

    def quantile(self, point: Point) -> Value:
        if point.is_from_bits and _FEW < (number(self._size) or 0) <= _MANY:
            return Choice(self.low + np.arange(self._size))(point.bits)
        # Rounding just short sends a tie, such as 0.3 among ten values, to the lower one.
        x = self.low + np.floor(point.u * (self._size * (1 - 2.0**-51)))
        return x if point.is_from_bits else np.where(point.v * self._size < 0.5, self.high, x)

    def moments(self) -> Moments:
        return self.low / 2 + self.high / 2, np.sqrt(self._size - 1) * np.sqrt(
            (self._size + 1) / 12
        )
