"""The normal family and its relatives."""

from __future__ import annotations

import statistics

import numpy as np

from ppl.distributions.arguments import NON_NEGATIVE, POSITIVE
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.families.closed import Symmetric, Unimodal
from ppl.distributions.formulas import Formulas
from ppl.distributions.listed import Listed
from ppl.distributions.numerics.control import TINY, traced
from ppl.distributions.percentiles import Percentile, line
from ppl.distributions.placed import placed
from ppl.distributions.univariate import family
from ppl.graph.node import Value, special
from ppl.graph.point import Point

_LOG_ROOT_TAU = np.log(2 * np.pi) / 2


def _score(point: Point) -> float:
    """`point.z` for one number, without the time that importing SciPy takes."""
    return statistics.NormalDist().inv_cdf(point.u)


class StandardNormal(Symmetric):
    def logpdf(self, x: Value) -> Value:
        return -0.5 * x * x - _LOG_ROOT_TAU

    def cdf(self, x: Value) -> Value:
        return special.ndtr(x)

    def quantile(self, point: Point) -> Value:
        return point.z

    def moments(self) -> Moments:
        return 0.0, 1.0


def _normal_through(low: Percentile, high: Percentile) -> dict[str, Value]:
    mean, sd = line(_score, low, high)
    return {"mean": mean, "sd": sd}


@family(sd=NON_NEGATIVE, percentiles=_normal_through)
def Normal(mean: Value, sd: Value) -> Distribution:
    return placed(StandardNormal(), mean, sd)


class ExpOfNormal(Formulas):
    mu: Value
    sigma: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.inf

    def _score(self, x: Value) -> Value:
        step = np.where(x < np.exp(self.mu), -np.inf, np.inf)
        return np.where(self.sigma == 0, step, (np.log(x) - self.mu) / self.sigma)

    def logpdf(self, x: Value) -> Value:
        z = self._score(x)
        density = -0.5 * z * z - np.log(x) - np.log(self.sigma) - _LOG_ROOT_TAU
        return np.where(np.isinf(z), -np.inf, density)

    def cdf(self, x: Value) -> Value:
        return special.ndtr(self._score(x))

    def sf(self, x: Value) -> Value:
        return special.ndtr(-self._score(x))

    def quantile(self, point: Point) -> Value:
        return np.exp(self.mu + self.sigma * point.z)

    def moments(self) -> Moments:
        mean = np.exp(self.mu + self.sigma**2 / 2)
        return mean, mean * np.sqrt(np.expm1(self.sigma**2))

    def landmarks(self) -> list[float]:
        return [np.exp(self.mu)]


def _lognormal_from_moments(mean: Value, sd: Value) -> dict[str, Value]:
    variance = np.log1p((sd / mean) ** 2)
    return {"mu": np.log(mean) - variance / 2, "sigma": np.sqrt(variance)}


def _lognormal_through(low: Percentile, high: Percentile) -> dict[str, Value]:
    mu, sigma = line(_score, low.log(), high.log())
    return {"mu": mu, "sigma": sigma}


@family(
    sigma=NON_NEGATIVE,
    mean=POSITIVE,
    sd=NON_NEGATIVE,
    forms=[_lognormal_from_moments],
    percentiles=_lognormal_through,
)
def LogNormal(mu: Value, sigma: Value) -> Formulas | Distribution:
    return ExpOfNormal(mu, sigma) if traced(mu, sigma) or sigma else Listed([np.exp(mu)], [1.0])


class StandardHalfNormal(Unimodal):
    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.inf

    def logpdf(self, x: Value) -> Value:
        return np.log(2) - 0.5 * x * x - _LOG_ROOT_TAU

    def cdf(self, x: Value) -> Value:
        series = np.sqrt(2 / np.pi) * x * (1 - x * x / 6 * (1 - 0.15 * x * x))
        return np.where(x < 5e-3, series, 1 - self.sf(x))

    def sf(self, x: Value) -> Value:
        return 2 * special.ndtr(-x)

    def quantile(self, point: Point) -> Value:
        t = np.sqrt(np.pi / 2) * point.u
        far = -special.ndtri(np.maximum(0.5 * point.v, TINY))
        return np.where(t < 5e-4, t + t * t * t * (1 / 6), far)

    def moments(self) -> Moments:
        return np.sqrt(2 / np.pi), np.sqrt(1 - 2 / np.pi)


@family(scale=NON_NEGATIVE)
def HalfNormal(scale: Value) -> Distribution:
    return placed(StandardHalfNormal(), scale=scale)
