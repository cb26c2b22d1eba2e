"""The Gaussian, Student, Clayton, Gumbel and Frank copulas, in any dimension.

The constructions are those of McNeil, Frey and Embrechts, Quantitative Risk Management. They are
worked in logarithms, so that strong dependence cannot overflow and both tails keep their digits.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ppl.plugin import (
    FAMILIES,
    POSITIVE,
    Check,
    Context,
    Decline,
    Guarantee,
    JointFamily,
    Law,
    Offer,
    Point,
    Value,
    correlated_normals,
    correlation,
    exponential,
    number,
    running_totals,
    smooth,
    special,
    tabulate,
)

Points = Callable[[Value], Point]
TINY = 1e-100
"""Stands in for a `theta` of zero, where the formulas are 0 / 0 and their limit is independence."""


def ppl_families() -> list[JointFamily]:
    return [
        JointFamily("GaussianCopula", "copula", ("rho",), _gaussian_parameters, _RANKS),
        JointFamily("StudentCopula", "copula", ("rho", "df"), _student_parameters, _RANKS[:1]),
        JointFamily("ClaytonCopula", "copula", ("theta",), _clayton_parameters, _RANKS[:1]),
        JointFamily("GumbelCopula", "copula", ("theta",), _gumbel_parameters, _RANKS[:1]),
        JointFamily("FrankCopula", "copula", ("theta",), _frank_parameters, _RANKS[:1]),
    ]


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name not in DRAWS:
        return Decline("draws only its own copulas")
    draw, cost = DRAWS[law.family.name]
    random_df = number(law.parameters.get("df", 0)) is None
    guarantees = Guarantee.NONE if random_df else Guarantee.FIXED_UNIFORMS
    return Offer(lambda context: draw(context, law.size, **law.parameters), cost, guarantees)


def gaussian(context: Context, size: int, rho: Value) -> Points:
    normal = correlated_normals(rho, size, context.uniforms)
    return lambda i: Point.from_normal(normal(i))


def student(context: Context, size: int, rho: Value, df: Value) -> Points:
    gamma, log_shrinking, like = _gamma(context, df / 2, whole=(number(df) or 0) >= 2)
    normal = correlated_normals(rho, size, context.uniforms)

    def point(t: Value, log_unit: Value) -> Point:
        tail = _student_tail(df, 2 * np.log(abs(t)) + log_unit)
        return _point(np.where(t < 0, tail, 1 - tail), np.where(t < 0, 1 - tail, tail))

    if number(log_shrinking) is None:
        return lambda i: point(normal(i), -np.log(2 * gamma) - log_shrinking)
    quick = smooth(lambda t: point(t, -np.log(df)), like)
    return lambda i: quick(normal(i) * np.sqrt(df / 2 / gamma))


def clayton(context: Context, size: int, theta: Value) -> Points:
    """Exponentials over a shared gamma variable."""
    uniform = context.uniforms(size)
    if not (number(theta) or 0) > 0.01:
        return _clayton_in_turn(uniform, size, theta)
    gamma, log_shrinking, like = _gamma(context, 1 / theta, whole=False)
    point = smooth(lambda x: _from_exponential(_softplus(x) / theta), like)
    return lambda i: point(np.log(exponential(uniform(i))) - (np.log(gamma) + log_shrinking))


def _clayton_in_turn(uniform: Points, size: int, theta: Value) -> Points:
    """Each component by its inverse given those before, which holds for any theta."""
    theta = np.where(abs(theta) < TINY, TINY, theta)
    step = tabulate(size, lambda i: exponential(uniform(i)) * theta / np.maximum(1 + i * theta, 0))
    before = running_totals(size, step)

    def point(i: Value) -> Point:
        s, x = before(i), step(i)  # u^-theta = 1 + e^s (e^x - 1)
        rising = _softplus(s + x + np.log(-np.expm1(-x)))
        y = np.exp(s) * np.expm1(x)
        falling = np.where(y > -0.5, np.log1p(y), np.log(np.exp(s + x) - np.expm1(s)))
        return _from_exponential(np.where(theta > 0, rising, falling) / theta)

    return point


def gumbel(context: Context, size: int, theta: Value) -> Points:
    """Exponentials over a shared positive stable variable, drawn as by Kanter (1975)."""
    alpha, rest = 1 / theta, np.maximum((theta - 1) / theta, TINY)
    angle, w = context.uniform(), exponential(context.uniform())

    def sine(share: Value, others: Value) -> Value:
        return np.sin(np.pi * np.minimum(share * angle.u, others + share * angle.v))

    shares = (alpha, rest), (rest, alpha)
    rising = sum(share * np.log(sine(share, others) / sine(1.0, 0.0)) for share, others in shares)
    rising = rising if number(theta) is None else angle.monotone(rising)
    log_stable = rising - rest * np.log(w)  # times alpha
    uniform = context.uniforms(size)
    point = smooth(lambda x: _from_exponential(np.exp(x)), angle)
    return lambda i: point(alpha * np.log(exponential(uniform(i))) - log_stable)


def frank(context: Context, size: int, theta: Value) -> Points:
    """Exponentials over a shared logarithmic variable, drawn as by Kemp (1981).

    A pair with a negative theta is a pair with the positive one, and one of them mirrored.
    """
    strength = np.maximum(abs(theta), TINY)
    first = context.uniform()
    x, w = strength * first.u, exponential(context.uniform())
    rate = -np.where(x < 1, np.log(-np.expm1(-x)), np.log1p(-np.exp(-x)))
    log_frailty = np.where(x < 99, np.log(np.ceil(w / rate)), np.log(w) + x)
    uniform = context.uniforms(size)
    reach = -np.expm1(-strength)

    def point(log_t: Value) -> Point:
        t = np.exp(log_t)
        log_gap = np.where(log_t < -40, log_t, np.log(-np.expm1(-t)))
        v = _softplus(strength + np.log(reach) + log_gap) / strength
        y = reach * np.exp(-t)
        u = np.where(y < 0.9, -np.log1p(-y) / strength, 1 - v)
        return _point(u, v)

    quick = smooth(point, first)

    def member(i: Value) -> Point:
        found = quick(np.log(exponential(uniform(i))) - log_frailty)
        return found.mirrored(where=(theta < 0) & (i == 1))

    return member


DRAWS: dict[str, tuple[Callable[..., Points], float]] = {
    "GaussianCopula": (gaussian, 130),
    "StudentCopula": (student, 300),
    "ClaytonCopula": (clayton, 250),
    "GumbelCopula": (gumbel, 200),
    "FrankCopula": (frank, 350),
}


def _gamma(context: Context, shape: Value, whole: bool) -> tuple[Value, Value, Point]:
    """A gamma draw as a number and the log of a factor, and its point.

    A small shape's draw could underflow if it were made `whole`.
    """
    known, at = number(shape), context.uniform()
    if whole:
        return context.draw(FAMILIES["Gamma"](shape, 1.0), at), 0.0, at
    larger = context.draw(FAMILIES["Gamma"](shape + 1, 1.0), None if known is None else at)
    return larger, -exponential(at if known is None else context.uniform()) / shape, at


def _student_tail(df: Value, log_square: Value) -> Value:
    """P(T > t) for t >= 0, from log(t^2 / df).

    With c^2 = t^2 / (df + t^2) it is (1 - c^2)^(df / 2) times a smooth function of c, which for a
    constant df is fitted by one polynomial: no branch, no table, and digits kept in the far tail.
    """
    half, known = df / 2, number(df)
    log_rest = -_softplus(log_square)  # of 1 - c^2
    c = np.sqrt(-np.expm1(log_rest))
    if known is None:
        near = 0.5 - special.betainc(0.5, half, c * c) / 2
        floor = np.maximum(log_rest, -600)  # below which the tail is a power of 1 - c^2
        far = special.betainc(half, 0.5, np.exp(floor)) / 2 * np.exp(half * (log_rest - floor))
        return np.where((near > 1e-3) & (c < 0.5), near, far)
    k = np.sqrt(known) / 4  # y spreads out the c below 1 / k, where the function falls
    # The incomplete beta integral, by the trapezoid rule in the logarithm of its variable.
    r = np.exp(np.arange(-80 + min(np.log(known), 0), 4, 0.2))[:, None] / (known / 2)

    def factor(c: Value) -> Value:
        return (r * np.exp(-known / 2 * r) / np.sqrt(c * c * np.exp(-r) - np.expm1(-r))).sum(axis=0)

    def fitted(y: np.ndarray) -> Value:
        c = (1 + y) / (2 + k * (1 - y))
        return factor(c) / factor(0.0) / 2 * (1 + k * c)

    chebyshev = np.polynomial.chebyshev
    shrink = 1 / (1 + k * c)
    y, polynomial = 2 * (1 + k) * c * shrink - 1, 0.0
    for coefficient in chebyshev.cheb2poly(chebyshev.chebinterpolate(fitted, 22))[::-1]:
        polynomial = polynomial * y + coefficient
    return polynomial * shrink * np.exp(half * log_rest)


def _softplus(x: Value) -> Value:
    return np.maximum(x, 0) + np.log1p(np.exp(-abs(x)))


def _point(u: Value, v: Value) -> Point:
    return Point(np.clip(u, 5e-324, 1), np.clip(v, 5e-324, 1))


def _from_exponential(x: Value) -> Point:
    return _point(np.exp(-x), -np.expm1(-x))


_RANKS = ("kendall", "spearman")


def _gaussian_parameters(names: Sequence[str], **given: Any) -> dict[str, Value]:
    ((measure, value),) = given.items()
    return {"rho": correlation(measure, value, names)}


def _student_parameters(names: Sequence[str], df: Any, **given: Any) -> dict[str, Value]:
    return {**_gaussian_parameters(names, **given), "df": POSITIVE("df", df)}


def _clayton_parameters(
    names: Sequence[str], theta: Any = None, kendall: Any = None
) -> dict[str, Value]:
    count = len(names)
    if kendall is None:
        return {"theta": _between("theta", theta, -1 / (count - 1), np.inf, count)}
    tau = _between("kendall", kendall, -1 / (2 * count - 3), 1, count)
    return {"theta": 2 * tau / (1 - tau)}


def _gumbel_parameters(
    names: Sequence[str], theta: Any = None, kendall: Any = None
) -> dict[str, Value]:
    if kendall is None:
        return {"theta": _between("theta", theta, 1, np.inf)}
    return {"theta": 1 / (1 - _between("kendall", kendall, 0, 1))}


def _frank_parameters(
    names: Sequence[str], theta: Any = None, kendall: Any = None
) -> dict[str, Value]:
    name, value, limit = ("theta", theta, np.inf) if kendall is None else ("kendall", kendall, 1)
    if len(names) > 2:
        value = _between(name, value, 0, limit, len(names))
    else:
        value = Check(lambda x: abs(x) < limit, f"above -{limit} and below {limit}")(name, value)
    return {"theta": value if kendall is None else np.copysign(_frank_theta(abs(value)), value)}


def _between(name: str, value: Any, low: float, high: float, count: int | None = None) -> Value:
    rule = f"at least {low:.6g} and " + ("finite" if high == np.inf else f"below {high}")
    rule += f" for {count} variables" if count else ""
    return Check(lambda x: (x >= low) & (x < high), rule)(name, value)


def _frank_theta(tau: Value) -> Value:
    """Newton's method on tau = 1 - 4 / theta + 4 Li2(1 - e^-theta) / theta^2."""
    theta = np.maximum(tau, 0.001) * (9 - 7 * tau + 2 * tau * tau) / (1 - tau)
    for _ in range(4):
        debye = special.spence(np.exp(-theta)) / theta
        slope = 1 - 2 * debye + theta / np.expm1(theta)
        theta = theta - theta * ((1 - tau) * theta / 4 - 1 + debye) / slope
    return np.where(tau < 0.002, tau * (9 + 7.29 * tau * tau), theta)
