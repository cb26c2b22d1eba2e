"""Unbounded families whose quantile has a closed form."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from ppl.distributions.arguments import NON_NEGATIVE, POSITIVE, RATE
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.formulas import Formulas, exponential, xlogy
from ppl.distributions.numerics.gamma import log_gamma, polynomial
from ppl.distributions.numerics.search import Inverse, inverse_of
from ppl.distributions.percentiles import Percentile, line
from ppl.distributions.placed import placed
from ppl.distributions.univariate import Form, family
from ppl.graph.node import Value, number
from ppl.graph.point import Point

_GUMBEL_SD = np.pi / np.sqrt(6)
_ZETA = (1.6449340668482264, 1.2020569031595942, 1.0823232337111381, 1.03692775514337, 1.017343062)


class Unimodal(Formulas):
    """A standard shape whose mass gathers around 0 or 1."""

    def landmarks(self) -> list[float]:
        return [0.0]


class Symmetric(Unimodal):
    def sf(self, x: Value) -> Value:
        return self.cdf(-x)


class ByHazard(Unimodal):
    """A shape given by its cumulative hazard, -log P(X > x)."""

    def hazard(self, x: Value) -> Value:
        raise NotImplementedError

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.inf

    def cdf(self, x: Value) -> Value:
        return -np.expm1(-self.hazard(x))

    def sf(self, x: Value) -> Value:
        return np.exp(-self.hazard(x))


def through(standard: Formulas, loc: str = "loc", scale: str = "scale") -> Form:
    """The percentile form of a location-scale family."""

    def form(low: Percentile, high: Percentile) -> dict[str, Value]:
        return dict(zip((loc, scale), line(standard.quantile, low, high), strict=True))

    return form


def _log_moment_ratio(t: Value) -> Value:
    """log(Γ(1 + 2t) / Γ(1 + t)^2), which cancels for small t."""
    terms = ((-1) ** n * zeta * (2**n - 2) / n for n, zeta in enumerate(_ZETA, 2))
    direct = log_gamma(1 + 2 * t) - 2 * log_gamma(1 + t)
    return np.where(abs(t) < 4e-3, t * t * polynomial(t, *terms), direct)


def _power_moments(t: Value) -> Moments:
    """Those of E^t, for a standard exponential E."""
    mean = np.exp(log_gamma(1 + t))
    return mean, mean * np.sqrt(np.expm1(_log_moment_ratio(t)))


def _bent(function: Callable[[Value], Value], shape: Value, x: Value) -> Value:
    """function(shape x) / shape, which tends to x with the shape."""
    return np.where(abs(shape) < 1e-100, x, function(shape * x) * (1 / shape))


def _log1p(x: Value) -> Value:
    return np.log1p(np.maximum(x, -1))


class StandardWeibull(ByHazard):
    shape: Value

    def hazard(self, x: Value) -> Value:
        return x**self.shape

    def logpdf(self, x: Value) -> Value:
        return np.log(self.shape) + xlogy(self.shape - 1, x) - self.hazard(x)

    def quantile(self, point: Point) -> Value:
        if number(self.shape) in (0.5, 1, 2):
            return exponential(point) ** (1 / self.shape)
        return np.exp(np.log(exponential(point)) * (1 / self.shape))

    def moments(self) -> Moments:
        return _power_moments(1 / self.shape)

    def landmarks(self) -> list[float]:
        return [1.0]


def _weibull_from_logs(low: Percentile, high: Percentile) -> dict[str, Value]:
    loc, spread = line(lambda point: np.log(exponential(point)), low.log(), high.log())
    return {"shape": 1 / np.maximum(spread, 1e-20), "scale": np.exp(loc)}


@functools.cache
def _weibull_spread() -> Inverse:
    """From the log of sd / mean to the log of 1 / shape."""
    grid = np.append(np.linspace(-46, -8.02, 1000), np.linspace(-8, 5, 4000))
    return inverse_of(lambda t: np.log(np.expm1(_log_moment_ratio(np.exp(t)))) / 2, grid)


def _weibull_from_moments(mean: Value, sd: Value) -> dict[str, Value]:
    inverse = _weibull_spread()
    t = np.exp(inverse(np.clip(np.log(sd / mean), inverse.low, inverse.high)))
    return {"shape": 1 / t, "scale": mean * np.exp(-log_gamma(1 + t))}


@family(
    shape=POSITIVE,
    scale=NON_NEGATIVE,
    mean=POSITIVE,
    sd=NON_NEGATIVE,
    forms=[_weibull_from_moments],
    percentiles=_weibull_from_logs,
)
def Weibull(shape: Value, scale: Value) -> Distribution:
    return placed(StandardWeibull(shape), scale=scale)


@family(
    aliases=["Exp"],
    rate=RATE,
    mean=NON_NEGATIVE,
    forms=[lambda mean: {"rate": 1 / abs(mean)}],
)
def Exponential(rate: Value) -> Distribution:
    return placed(StandardWeibull(1.0), scale=1 / rate)


@family(scale=NON_NEGATIVE)
def Rayleigh(scale: Value) -> Distribution:
    return placed(StandardWeibull(2.0), scale=np.sqrt(2) * scale)


class StandardGPD(ByHazard):
    shape: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.where(self.shape < 0, -1 / self.shape, np.inf)

    def hazard(self, x: Value) -> Value:
        return _bent(_log1p, self.shape, x)

    def logpdf(self, x: Value) -> Value:
        return np.where(self.shape == -1, 0.0, -(1 + self.shape) * self.hazard(x))

    def quantile(self, point: Point) -> Value:
        return _bent(np.expm1, self.shape, exponential(point))

    def moments(self) -> Moments:
        mean = np.where(self.shape < 1, 1 / (1 - self.shape), np.inf)
        return mean, mean / np.sqrt(1 - 2 * self.shape)


@family(scale=NON_NEGATIVE)
def GPD(loc: Value, scale: Value, shape: Value) -> Distribution:
    return placed(StandardGPD(shape), loc, scale)


def _pareto_from_logs(low: Percentile, high: Percentile) -> dict[str, Value]:
    loc, spread = line(exponential, low.log(), high.log())
    return {"scale": np.exp(loc), "shape": 1 / np.maximum(spread, 1e-20)}


@family(scale=POSITIVE, shape=POSITIVE, percentiles=_pareto_from_logs)
def Pareto(scale: Value, shape: Value) -> Distribution:
    return placed(StandardGPD(1 / shape), scale, scale / shape)


class StandardGEV(Unimodal):
    shape: Value

    @property
    def support(self) -> tuple[Value, Value]:
        end = -1 / self.shape
        return np.where(self.shape > 0, end, -np.inf), np.where(self.shape < 0, end, np.inf)

    def logpdf(self, x: Value) -> Value:
        y = _bent(_log1p, self.shape, x)
        power = np.where(self.shape == -1, 0.0, (1 + self.shape) * y)
        return np.where(y == -np.inf, y, -power - np.exp(-y))

    def cdf(self, x: Value) -> Value:
        return np.exp(-np.exp(-_bent(_log1p, self.shape, x)))

    def sf(self, x: Value) -> Value:
        return -np.expm1(-np.exp(-_bent(_log1p, self.shape, x)))

    def quantile(self, point: Point) -> Value:
        return _bent(np.expm1, self.shape, -np.log(exponential(point.mirrored())))

    def moments(self) -> Moments:
        mean, sd = _power_moments(-self.shape)
        series = polynomial(self.shape, np.euler_gamma, 0.9890559953279725, 0.9074790760808862)
        near_zero = abs(self.shape) < 1e-4
        return (
            np.where(near_zero, series, (mean - 1) / self.shape),
            np.where(abs(self.shape) < 1e-100, _GUMBEL_SD, sd / abs(self.shape)),
        )


@family(scale=NON_NEGATIVE)
def GEV(loc: Value, scale: Value, shape: Value) -> Distribution:
    return placed(StandardGEV(shape), loc, scale)


def _gumbel_from_moments(mean: Value, sd: Value) -> dict[str, Value]:
    return {"loc": mean - np.euler_gamma * sd / _GUMBEL_SD, "scale": sd / _GUMBEL_SD}


@family(
    scale=NON_NEGATIVE,
    sd=NON_NEGATIVE,
    forms=[_gumbel_from_moments],
    percentiles=through(StandardGEV(np.float64(0))),
)
def Gumbel(loc: Value, scale: Value) -> Distribution:
    return placed(StandardGEV(0.0), loc, scale)


class StandardCauchy(Symmetric):
    def logpdf(self, x: Value) -> Value:
        return -np.log(np.pi) - np.logaddexp(0.0, 2 * np.log(abs(x)))

    def cdf(self, x: Value) -> Value:
        return np.arctan2(1.0, -x) / np.pi

    def quantile(self, point: Point) -> Value:
        tail = np.minimum(point.u, point.v)
        central = tail > 0.25
        tangent = np.tan(np.pi * np.where(central, 0.5 - tail, tail))
        return np.copysign(np.where(central, tangent, 1 / tangent), point.u - point.v)

    def moments(self) -> Moments:
        return np.nan, np.nan


@family(scale=NON_NEGATIVE, percentiles=through(StandardCauchy()))
def Cauchy(loc: Value, scale: Value) -> Distribution:
    return placed(StandardCauchy(), loc, scale)


class StandardLogistic(Symmetric):
    def logpdf(self, x: Value) -> Value:
        return -abs(x) - 2 * np.log1p(np.exp(-abs(x)))

    def cdf(self, x: Value) -> Value:
        return np.exp(np.minimum(x, 0)) / (1 + np.exp(-abs(x)))

    def quantile(self, point: Point) -> Value:
        odds = np.minimum(point.u, point.v) / np.maximum(point.u, point.v)
        return np.copysign(np.log(odds), point.u - point.v)

    def moments(self) -> Moments:
        return 0.0, np.pi / np.sqrt(3)


@family(scale=NON_NEGATIVE, percentiles=through(StandardLogistic()))
def Logistic(loc: Value, scale: Value) -> Distribution:
    return placed(StandardLogistic(), loc, scale)


class StandardLaplace(Symmetric):
    def logpdf(self, x: Value) -> Value:
        return -abs(x) - np.log(2)

    def cdf(self, x: Value) -> Value:
        half = np.exp(-abs(x)) / 2
        return np.where(x < 0, half, 1 - half)

    def quantile(self, point: Point) -> Value:
        return np.copysign(np.log(2 * np.minimum(point.u, point.v)), point.u - point.v)

    def moments(self) -> Moments:
        return 0.0, np.sqrt(2)


@family(scale=NON_NEGATIVE, percentiles=through(StandardLaplace()))
def Laplace(loc: Value, scale: Value) -> Distribution:
    return placed(StandardLaplace(), loc, scale)
