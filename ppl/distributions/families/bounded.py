"""Families between two ends whose quantile has a closed form.

Each is written from whichever end is nearer, so that both keep their digits.
"""

from __future__ import annotations

import numpy as np

from ppl.distributions.arguments import FINITE, POSITIVE
from ppl.distributions.distribution import Distribution, Moments
from ppl.distributions.formulas import Formulas
from ppl.distributions.listed import Listed
from ppl.distributions.numerics.control import patch, traced
from ppl.distributions.percentiles import Percentile, around_mode, line
from ppl.distributions.univariate import Form, family
from ppl.graph.node import Value
from ppl.graph.point import Point


class Between(Formulas):
    low: Value
    high: Value

    @property
    def support(self) -> tuple[Value, Value]:
        return self.low, self.high

    @property
    def width(self) -> Value:
        return self.high - self.low

    def landmarks(self) -> list[float]:
        return []

    def or_constant(self) -> Formulas | Distribution:
        if traced(self.width):
            return self
        return self if FINITE("the width of the range", self.width) else Listed([self.low], [1.0])

    def _at(self, lower: Value, share: Value) -> Value:
        """The point `share` of the way from the lower end, or else from the upper."""
        return np.where(lower, self.low + self.width * share, self.high - self.width * share)

    def _or_atom(self, logpdf: Value) -> Value:
        return np.where(self.width == 0, 0.0, logpdf)


def _ends(standard: Formulas) -> Form:
    def form(low: Percentile, high: Percentile) -> dict[str, Value]:
        start, width = line(standard.quantile, low, high)
        return {"low": start, "high": start + width}

    return form


class Flat(Between):
    def logpdf(self, x: Value) -> Value:
        return self._or_atom(-np.log(self.width))

    def cdf(self, x: Value) -> Value:
        return (x - self.low) / self.width

    def sf(self, x: Value) -> Value:
        return (self.high - x) / self.width

    def quantile(self, point: Point) -> Value:
        rising, falling = self.low + self.width * point.u, self.high - self.width * point.v
        if not traced(self.width) and self.low >= 0 and self.low + self.width == self.high:
            return rising
        return np.where(point.u < point.v, rising, falling)

    def moments(self) -> Moments:
        return self.low + self.width / 2, self.width / np.sqrt(12)


@family(ordered=[("low", "high")], percentiles=_ends(Flat(0.0, 1.0)))
def Uniform(low: Value, high: Value) -> Formulas | Distribution:
    return Flat(low, high).or_constant()


class FlatInLogs(Between):
    @property
    def _span(self) -> Value:
        return _log_ratio(self.high, self.low)

    def logpdf(self, x: Value) -> Value:
        return self._or_atom(-np.log(x) - np.log(self._span))

    def cdf(self, x: Value) -> Value:
        return _log_ratio(x, self.low) / self._span

    def sf(self, x: Value) -> Value:
        return _log_ratio(self.high, x) / self._span

    def quantile(self, point: Point) -> Value:
        lower = point.u < point.v
        growth = np.exp(self._span * np.where(lower, point.u, -point.v))
        return np.where(lower, self.low, self.high) * growth

    def moments(self) -> Moments:
        mean, half = self.width / self._span, self._span / 2
        return mean, mean * np.where(
            half < 1e-4, half / np.sqrt(3), np.sqrt(half / np.tanh(half) - 1)
        )


def _log_ratio(larger: Value, smaller: Value) -> Value:
    excess = (larger - smaller) / smaller
    return np.where(excess < np.inf, np.log1p(excess), np.log(larger) - np.log(smaller))


def _log_ends(low: Percentile, high: Percentile) -> dict[str, Value]:
    return {name: np.exp(end) for name, end in _ends(Flat(0.0, 1.0))(low.log(), high.log()).items()}


@family(low=POSITIVE, high=POSITIVE, ordered=[("low", "high")], percentiles=_log_ends)
def LogUniform(low: Value, high: Value) -> Formulas | Distribution:
    return FlatInLogs(low, high).or_constant()


class Sinusoid(Between):
    def logpdf(self, x: Value) -> Value:
        return self._or_atom(-np.log(np.pi) - (np.log(x - self.low) + np.log(self.high - x)) / 2)

    def cdf(self, x: Value) -> Value:
        return 2 / np.pi * np.arctan2(np.sqrt(x - self.low), np.sqrt(self.high - x))

    def sf(self, x: Value) -> Value:
        return 2 / np.pi * np.arctan2(np.sqrt(self.high - x), np.sqrt(x - self.low))

    def quantile(self, point: Point) -> Value:
        sine = np.sin(np.pi / 2 * np.minimum(point.u, point.v))
        return self._at(point.u < point.v, sine * sine)

    def moments(self) -> Moments:
        return self.low + self.width / 2, self.width / np.sqrt(8)


@family(ordered=[("low", "high")], percentiles=_ends(Sinusoid(0.0, 1.0)))
def Arcsine(low: Value, high: Value) -> Formulas | Distribution:
    return Sinusoid(low, high).or_constant()


class Ramps(Between):
    """A density that rises from `low` to `start`, is level up to `end`, and falls to `high`."""

    start: Value
    end: Value

    @property
    def _shares(self) -> tuple[Value, Value, Value]:
        """The widths of the rise and the fall, and the top's height, where the whole is 1 wide."""
        unit = 1 / np.maximum(self.width, 1e-300)
        rise, fall = (self.start - self.low) * unit, (self.high - self.end) * unit
        return rise, fall, 2 / (2 - rise - fall)

    def logpdf(self, x: Value) -> Value:
        rising = np.where(x < self.start, (x - self.low) / (self.start - self.low), 1.0)
        falling = np.where(x > self.end, (self.high - x) / (self.high - self.end), 1.0)
        return self._or_atom(np.log(rising * falling * self._shares[2]) - np.log(self.width))

    def cdf(self, x: Value) -> Value:
        rise, fall, top = self._shares
        return top * _area((x - self.low) / self.width, rise, fall)

    def sf(self, x: Value) -> Value:
        rise, fall, top = self._shares
        return top * _area((self.high - x) / self.width, fall, rise)

    def quantile(self, point: Point) -> Value:
        rise, fall, top = self._shares
        left, right = point.u * (2 / top), point.v * (2 / top)
        rising, falling, lower = left < rise, right < fall, point.u < point.v
        root = np.sqrt(np.where(rising, left * rise, right * fall))
        level = np.where(lower, left + rise, right + fall) * 0.5
        return self._at(rising | ~falling & lower, np.where(rising | falling, root, level))

    def moments(self) -> Moments:
        rise, fall, top = self._shares
        level = 1 - rise - fall
        mass = top * np.array([rise / 2, level, fall / 2])
        means = np.array([rise * 2 / 3, rise + level / 2, 1 - fall * 2 / 3])
        variances = np.array([rise**2 / 18, level**2 / 12, fall**2 / 18])
        mean = mass @ means
        sd = np.sqrt(mass @ (variances + (means - mean) ** 2))
        return self.low + self.width * mean, self.width * sd

    def landmarks(self) -> list[float]:
        return [self.start, self.end]


def _area(t: Value, rise: Value, fall: Value) -> Value:
    """Under the first `t` of a unit-wide trapezoid of height 1."""
    past = t - (1 - fall)
    lost = np.where((past > 0) & (fall > 0), past * past / (2 * fall), 0.0)
    return np.where(t < rise, t * t / (2 * rise), t - rise / 2 - lost)


@family(ordered=["abcd"])
def Trapezoid(a: Value, b: Value, c: Value, d: Value) -> Formulas | Distribution:
    return Ramps(a, d, b, c).or_constant()


class Peak(Ramps):
    """Ramps that meet."""

    def quantile(self, point: Point) -> Value:
        rise, fall, _ = self._shares
        rising = point.u < rise
        root = np.sqrt(np.where(rising, point.u * rise, point.v * fall))
        # A ramp that comes close to the other end would lose the digits there.
        steep = np.minimum(rise, fall) < 1e-3
        args = self.low, self.high, self.start, point.u, point.v
        return patch(self._at(rising, root), steep, _steep_quantile, *args)


def _steep_quantile(low: Value, high: Value, mode: Value, u: Value, v: Value) -> Value:
    peak = Peak(low, high, mode, mode)
    rise, fall, _ = peak._shares
    rising = u * fall < v * rise
    root = np.sqrt(np.where(rising, u * rise, v * fall))
    rest = np.where(rising, fall + v * rise, rise + u * fall) / (1 + root)  # 1 - root
    return peak._at(rising != (rest < root), np.minimum(rest, root))


def _unit_triangle(mode: Value, point: Point) -> Value:
    return Peak(np.float64(0), np.float64(1), mode, mode).quantile(point)


def _triangle_ends(low: Percentile, high: Percentile, mode: Value) -> dict[str, Value]:
    return around_mode(_unit_triangle, low, high, mode)


@family(ordered=[("low", "mode", "high")], percentiles=_triangle_ends)
def Triangular(low: Value, mode: Value, high: Value) -> Formulas | Distribution:
    return Peak(low, high, mode, mode).or_constant()
