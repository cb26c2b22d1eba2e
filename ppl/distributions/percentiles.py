"""Parameters from two percentiles, as in `LogNormal(p5=10, p95=80)`.

A family's form takes the lower and the higher `Percentile`, then any further named arguments, and
returns the usual parameters. Those here are formulas, so the percentiles may vary by sample.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ppl.distributions.arguments import POSITIVE, require
from ppl.distributions.law import Law, show
from ppl.distributions.numerics.control import traced
from ppl.distributions.numerics.search import Inverse, inverse_of
from ppl.errors import ModelError
from ppl.graph.node import Value
from ppl.graph.point import Point


class Percentile(NamedTuple):
    what: str
    level: float
    value: Value

    @property
    def point(self) -> Point:
        return Point(np.float64(self.level / 100), np.float64((100 - self.level) / 100))

    def log(self) -> Percentile:
        return self._replace(value=np.log(POSITIVE(self.what, self.value)))


def level(name: str) -> float | None:
    """5 for `p5`, 97.5 for `p97_5`, and None for a name that is no percentile."""
    found = re.fullmatch(r"p([0-9]{1,2})(?:_([0-9]+))?", name)
    percent = float(f"{found[1]}.{found[2] or 0}") if found else 0
    return percent or None


def pair(family: str, given: Mapping[str, Value]) -> tuple[Percentile, Percentile]:
    """The two percentiles in order, checked."""
    first, second = sorted(given, key=level)  # type: ignore[arg-type]
    low, high = (Percentile(f"`{n}` of {family}", level(n) or 0, given[n]) for n in (first, second))
    if low.level == high.level:
        raise ModelError(f"`{first}` and `{second}` are the same percentile")
    message = f"{high.what} must be at least `{first}`, but is {{}}"
    return low, high._replace(value=require(high.value, low.value <= high.value, message))


def line(
    quantile: Callable[[Point], Value], low: Percentile, high: Percentile
) -> tuple[Value, Value]:
    """The location and scale that take a standard quantile function through both percentiles."""
    first, second = quantile(low.point), quantile(high.point)
    scale = (high.value - low.value) / (second - first)
    return low.value - scale * first, scale


def shape_and_scale(
    quantile: Callable[[Value, Point], Value], low: Percentile, high: Percentile
) -> tuple[Value, Value]:
    """For a family of positive values with `quantile(shape, point)` at scale 1."""
    inverse = _shape_from_spread(quantile, low._replace(value=0), high._replace(value=0))
    spread = np.log(high.log().value - low.log().value)
    message = f"{high.what} is too far above the other percentile for this family: it is {{}}"
    spread = require(spread, spread <= inverse.high, message, high.value)
    shape = np.exp(inverse(np.maximum(spread, inverse.low)))
    return shape, low.value / quantile(shape, low.point)


def around_mode(
    quantile: Callable[[Value, Point], Value], low: Percentile, high: Percentile, mode: Value
) -> dict[str, Value]:
    """`low`, `mode` and `high`, for a family with `quantile(mode, point)` on [0, 1]."""
    inverse = _mode_from_position(quantile, low._replace(value=0), high._replace(value=0))
    width = high.value - low.value
    position = np.where((width == 0) & (mode == low.value), 0.5, (mode - low.value) / width) + 0.0
    message = "`mode` is too far outside the two percentiles for this family: it is {}"
    possible = (position >= inverse.low - 1e-9) & (position <= inverse.high + 1e-9)
    share = np.clip(inverse(require(position, possible, message, mode)), 0, 1)
    _, span = line(functools.partial(quantile, share), low, high)
    return {"low": mode - share * span, "mode": mode, "high": mode + (1 - share) * span}


def fit(
    make: Callable[..., Law], family: str, checks: Mapping[str, Any], *targets: Percentile
) -> dict[str, float]:
    """Two parameters by damped Newton steps, on the log-odds that each percentile is given."""
    if traced(*(target.value for target in targets)):
        raise ModelError(
            f"{family} can be fitted to constant percentiles only",
            hint=f"give `{'` and `'.join(checks)}`, or take LogNormal, Gamma, Weibull or PERT",
        )
    x = np.array([target.value for target in targets])
    odds = np.array([np.log(target.point.u / target.point.v) for target in targets])
    signed = np.array([check.holds(np.float64(-1)) for check in checks.values()])

    def parameters(t: np.ndarray) -> dict[str, Value]:
        return dict(zip(checks, np.where(signed, np.sinh(t), np.exp(t)), strict=True))

    def misses(t: np.ndarray) -> Value:
        try:
            law = make(**parameters(t))
        except ModelError:
            return np.full(2, np.inf)
        if law.discrete:
            return np.full(2, np.inf)
        return np.nan_to_num(
            np.arcsinh(np.log(law.cdf(x) / law.sf(x))) - np.arcsinh(odds), nan=np.inf
        )

    guesses = {0.0, 2.0, *np.log(abs(x[x != 0]))}
    starts = sorted(
        (np.array([a, b]) for a in guesses for b in guesses), key=lambda t: np.hypot(*misses(t))
    )
    for t in starts[:4]:
        if (found := _newton(misses, t)) is not None:
            return parameters(found)
    wanted = " and ".join(f"{show(target.level)}% below {show(target.value)}" for target in targets)
    raise ModelError(f"no {family} was found that has {wanted}", hint="try another family")


def _newton(misses: Callable[[np.ndarray], np.ndarray], t: np.ndarray) -> np.ndarray | None:
    miss = misses(t)
    for _ in range(100):
        if np.hypot(*miss) < 1e-9:
            return t
        slopes = np.column_stack([(misses(t + 1e-6 * axis) - miss) * 1e6 for axis in np.eye(2)])
        if not np.isfinite(slopes).all() or not np.linalg.det(slopes):
            return None
        step = np.linalg.solve(slopes, -miss)
        step /= max(abs(step).max(), 1)
        for _ in range(30):
            if np.hypot(*(nearer := misses(t + step))) < np.hypot(*miss):
                break
            step /= 2
        else:
            return None
        t, miss = t + step, nearer
    return None


@functools.cache
def _shape_from_spread(
    quantile: Callable[..., Value], low: Percentile, high: Percentile
) -> Inverse:
    def spread(log_shape: np.ndarray) -> np.ndarray:
        first, second = (quantile(np.exp(log_shape), each.point) for each in (low, high))
        return np.log(abs(np.log(second / first)))  # type: ignore[no-any-return]

    return inverse_of(spread, np.append(np.linspace(-5, 10, 2000), np.linspace(10.05, 60, 1000)))


@functools.cache
def _mode_from_position(
    quantile: Callable[..., Value], low: Percentile, high: Percentile
) -> Inverse:
    def position(mode: np.ndarray) -> np.ndarray:
        first, second = (quantile(mode, each.point) for each in (low, high))
        return (mode - first) / (second - first)  # type: ignore[no-any-return]

    return inverse_of(position, np.linspace(0, 1, 2001))
