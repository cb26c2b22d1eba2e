"""Families built on the gamma and beta functions. With a constant shape they use a table."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.distributions.arguments import NON_NEGATIVE, POSITIVE, RATE, require
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.families.closed import Symmetric
from ppl.distributions.formulas import Formulas, xlogy
from ppl.distributions.numerics import gamma
from ppl.distributions.numerics.control import patch, traced
from ppl.distributions.percentiles import Percentile, around_mode, shape_and_scale
from ppl.distributions.placed import placed, spanning
from ppl.distributions.univariate import family
from ppl.graph.node import Value, special
from ppl.graph.point import Point

_NARROWEST = 1e-17
"""The least sd / mean: a random sd of zero becomes this, which leaves the mean to every digit."""


def _moderate(*shapes: Value) -> bool:
    """Whether the textbook density, which is cheaper, loses no more than three digits."""
    return not traced(*shapes) and max(shapes) < 200


def _by_side(
    point: Point, lower: Callable[..., Value], upper: Callable[..., Value], *shapes: Value
) -> Value:
    """Inverts the smaller tail, and pays for that one only."""
    x = patch(0.0, point.u <= point.v, lower, *shapes, point.u)
    return patch(x, point.u > point.v, upper, *shapes, point.v)


class Positive(Formulas):
    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, np.inf


class StandardGamma(Positive):
    closed_form = False
    shape: Value

    def logpdf(self, x: Value) -> Value:
        if _moderate(self.shape):
            return xlogy(self.shape - 1, x) - x - gamma.log_gamma(self.shape)
        x = np.maximum(x, 1e-310)
        return gamma.log_poisson_term(self.shape, x) + np.log(self.shape) - np.log(x)

    def cdf(self, x: Value) -> Value:
        return gamma.gamma_tail(self.shape, x, upper=False)

    def sf(self, x: Value) -> Value:
        return gamma.gamma_tail(self.shape, x, upper=True)

    def quantile(self, point: Point) -> Value:
        def exact(shape: Value, u: Value, v: Value) -> Value:
            return _by_side(Point(u, v), special.gammaincinv, special.gammainccinv, shape)

        large = gamma.large_gamma_quantile(self.shape, point.z)
        return patch(large, self.shape < gamma.ASYMPTOTIC_FROM, exact, self.shape, point.u, point.v)

    def moments(self) -> Moments:
        return self.shape, np.sqrt(self.shape)

    def landmarks(self) -> list[float]:
        return [self.shape]


def _gamma_quantile(shape: Value, point: Point) -> Value:
    return StandardGamma(shape).quantile(point)


def _gamma_from_moments(mean: Value, sd: Value) -> dict[str, Value]:
    shape = 1 / np.maximum(sd / mean, _NARROWEST) ** 2
    return {"shape": shape, "rate": shape / mean}


def _gamma_through(low: Percentile, high: Percentile) -> dict[str, Value]:
    shape, scale = shape_and_scale(_gamma_quantile, low, high)
    return {"shape": shape, "rate": 1 / scale}


@family(
    shape=POSITIVE,
    rate=RATE,
    scale=NON_NEGATIVE,
    mean=POSITIVE,
    sd=NON_NEGATIVE,
    forms=[
        lambda shape, scale: {"shape": shape, "rate": 1 / abs(scale)},
        _gamma_from_moments,
    ],
    percentiles=_gamma_through,
)
def Gamma(shape: Value, rate: Value) -> Distribution:
    return placed(StandardGamma(shape), scale=1 / rate)


@family(df=POSITIVE)
def ChiSquared(df: Value) -> Distribution:
    return placed(StandardGamma(df / 2), scale=2.0)


class StandardInverseGamma(Positive):
    closed_form = False
    shape: Value

    def logpdf(self, x: Value) -> Value:
        density = StandardGamma(self.shape).logpdf(1 / x) - 2 * np.log(x)
        return np.where(1 / x == np.inf, -np.inf, density)

    def cdf(self, x: Value) -> Value:
        return StandardGamma(self.shape).sf(1 / x)

    def sf(self, x: Value) -> Value:
        return StandardGamma(self.shape).cdf(1 / x)

    def quantile(self, point: Point) -> Value:
        return _inverse_gamma_quantile(self.shape, point)

    def moments(self) -> Moments:
        mean = 1 / np.maximum(self.shape - 1, 0)
        return mean, mean / np.sqrt(self.shape - 2)

    def landmarks(self) -> list[float]:
        return [1 / (self.shape + 1)]


def _inverse_gamma_quantile(shape: Value, point: Point) -> Value:
    return 1 / _gamma_quantile(shape, point.mirrored())


def _inverse_gamma_through(low: Percentile, high: Percentile) -> dict[str, Value]:
    shape, scale = shape_and_scale(_inverse_gamma_quantile, low, high)
    return {"shape": shape, "scale": scale}


@family(shape=POSITIVE, scale=NON_NEGATIVE, percentiles=_inverse_gamma_through)
def InverseGamma(shape: Value, scale: Value) -> Distribution:
    return placed(StandardInverseGamma(shape), scale=scale)


class StandardBeta(Formulas):
    closed_form = False
    a: Value
    b: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return 0.0, 1.0

    def logpdf(self, x: Value) -> Value:
        a, b = self.a, self.b
        if _moderate(a, b):
            return xlogy(a - 1, x) + xlogy(b - 1, 1 - x) - gamma.log_beta(a, b)
        p, q = np.maximum(x, 1e-310), np.maximum(1 - x, 1e-310)
        return gamma.log_binomial_term(a, b, p, q) - np.log(1 / a + 1 / b) - np.log(p * q)

    def cdf(self, x: Value) -> Value:
        return gamma.beta_tail(self.a, self.b, x, upper=False)

    def sf(self, x: Value) -> Value:
        return gamma.beta_tail(self.a, self.b, x, upper=True)

    def quantile(self, point: Point) -> Value:
        def exact(a: Value, b: Value, u: Value, v: Value) -> Value:
            x = _by_side(Point(u, v), special.betaincinv, special.betainccinv, a, b)
            # SciPy gives up where the tail has become a power law.
            shape = np.where(u < v, a, b)
            near = np.exp((np.log(np.minimum(u, v) * shape) + gamma.log_beta(a, b)) / shape)
            return np.where(np.isnan(x), np.where(u < v, near, 1 - near), x)

        a, b, z = self.a, self.b, point.z
        mean, sd = self.moments()
        large = mean + (sd * z + (z * z - 1) * (1 - 2 * mean) / (3 * (a + b)))  # Cornish-Fisher
        return patch(large, np.minimum(a, b) < 1e13, exact, a, b, point.u, point.v)

    def moments(self) -> Moments:
        total = self.a + self.b
        return self.a / total, np.sqrt(self.a / total * (self.b / total) / (total + 1))

    def landmarks(self) -> list[float]:
        return [self.moments()[0]]


def _beta_from_moments(
    mean: Value, sd: Value, low: Value = 0.0, high: Value = 1.0
) -> dict[str, Value]:
    message = "`mean` of Beta must lie strictly between `low` and `high`, but is {}"
    mean = require(mean, (low < mean) & (mean < high), message)
    room = (mean - low) * (high - mean)
    message = "`sd` of Beta must be below sqrt((mean - low) * (high - mean)), but is {}"
    total = np.minimum(room / require(sd, sd * sd < room, message) ** 2, _NARROWEST**-2) - 1
    a, b = total * (mean - low) / (high - low), total * (high - mean) / (high - low)
    return {"a": a, "b": b, "low": low, "high": high}


@family(
    a=POSITIVE, b=POSITIVE, sd=NON_NEGATIVE, ordered=[("low", "high")], forms=[_beta_from_moments]
)
def Beta(a: Value, b: Value, low: Value = 0.0, high: Value = 1.0) -> Distribution:
    return spanning(StandardBeta(a, b), low, high)


def _pert(mode: Value) -> StandardBeta:
    return StandardBeta(1 + 4 * mode, 5 - 4 * mode)


def _pert_quantile(mode: Value, point: Point) -> Value:
    return _pert(mode).quantile(point)


def _pert_ends(low: Percentile, high: Percentile, mode: Value) -> dict[str, Value]:
    return around_mode(_pert_quantile, low, high, mode)


@family(ordered=[("low", "mode", "high")], percentiles=_pert_ends)
def PERT(low: Value, mode: Value, high: Value) -> Distribution:
    return spanning(_pert((mode - low) / np.maximum(high - low, 1e-300)), low, high)


class StandardStudent(Symmetric):
    closed_form = False
    df: Value

    def logpdf(self, x: Value) -> Value:
        log_ratio = 2 * np.log(abs(x)) - np.log(self.df)
        constant = gamma.log_beta(self.df / 2, np.float64(0.5)) + np.log(self.df) / 2
        return -(self.df + 1) / 2 * np.logaddexp(0.0, log_ratio) - constant

    def cdf(self, x: Value) -> Value:
        return special.stdtr(self.df, x)

    def quantile(self, point: Point) -> Value:
        tail = np.minimum(point.u, point.v)
        # Far out the tail is a power law to every digit, and SciPy's inverse gives up.
        log_tail = np.log(tail * self.df) + gamma.log_beta(self.df / 2, np.float64(0.5))
        far = np.sqrt(self.df) * np.exp(-log_tail / self.df)
        x = np.where(far > 1e8 * (1 + self.df), far, special.stdtrit(self.df, tail))
        return np.copysign(x, point.u - point.v)

    def moments(self) -> Moments:
        return np.where(self.df > 1, 0.0, np.nan), np.sqrt(self.df / (self.df - 2))


@family(df=POSITIVE, scale=NON_NEGATIVE)
def StudentT(df: Value, loc: Value = 0.0, scale: Value = 1.0) -> Distribution:
    return placed(StandardStudent(df), loc, scale)


@family(df1=POSITIVE, df2=POSITIVE)
class F(Positive):
    df1: Value
    df2: Value

    def logpdf(self, x: Value) -> Value:
        a, b, log_x = self.df1 / 2, self.df2 / 2, np.log(np.maximum(x, 1e-310))
        odds = log_x + np.log(a / b)
        terms = a * np.logaddexp(0.0, -odds) + b * np.logaddexp(0.0, odds)
        return -terms - log_x - gamma.log_beta(a, b)

    def cdf(self, x: Value) -> Value:
        return special.fdtr(self.df1, self.df2, x)

    def sf(self, x: Value) -> Value:
        return special.fdtrc(self.df1, self.df2, x)

    def moments(self) -> Moments:
        mean = self.df2 / np.maximum(self.df2 - 2, 0)
        return mean, mean * np.sqrt(2 * (self.df1 + self.df2 - 2) / (self.df1 * (self.df2 - 4)))

    def landmarks(self) -> list[float]:
        return [1.0]


class StandardInverseGaussian(Positive):
    """With mean 1."""

    shape: Value

    def logpdf(self, x: Value) -> Value:
        exponent = self.shape * (x - 1) * ((x - 1) / (2 * x))
        density = np.log(self.shape / (2 * np.pi)) / 2 - 1.5 * np.log(x) - exponent
        return np.where(x == 0, -np.inf, density)

    def _near_tail(self, x: Value) -> Value:
        """P(X <= x) below 1, and P(X > x) from there on."""
        root = np.sqrt(self.shape / (2 * x))
        near, far = root * abs(x - 1), root * (x + 1)
        terms = special.erfcx(near) + np.where(x < 1, 1.0, -1.0) * special.erfcx(far)
        return np.exp(-near * near) * np.maximum(terms, 0) / 2

    def cdf(self, x: Value) -> Value:
        return np.where(x < 1, self._near_tail(x), 1 - self._near_tail(x))

    def sf(self, x: Value) -> Value:
        return np.where(x < 1, 1 - self._near_tail(x), self._near_tail(x))

    def moments(self) -> Moments:
        return 1.0, 1 / np.sqrt(self.shape)

    def landmarks(self) -> list[float]:
        return [1.0]


@family(mean=POSITIVE, shape=POSITIVE)
def InverseGaussian(mean: Value, shape: Value) -> Distribution:
    return placed(StandardInverseGaussian(shape / mean), scale=mean)
