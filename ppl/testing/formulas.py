"""Checks that a family's formulas describe one and the same law. Each returns what is wrong."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.distributions import Law
from ppl.testing.fit import blur, both_tails

TOLERANCE = 1e-6
_POINTS = both_tails(np.append(np.logspace(-15, -2, 14), np.linspace(0.02, 0.5, 25)))


def quantile(law: Law) -> str | None:
    """It rises, stays in the support, and inverts the cdf relative to the nearer tail."""
    x, (low, high) = law.quantile(_POINTS), law.support
    if not (np.all(x[1:] >= x[:-1]) and low <= x[0] and x[-1] <= high):
        return f"does not rise from {low:.6g} to {high:.6g}"
    before, after = np.nextafter(x - blur(law, x), -np.inf), x + blur(law, x)
    u, v, slack = _POINTS.u, _POINTS.v, 1 + TOLERANCE
    lower = (law.cdf(before) <= u * slack) & (u <= law.cdf(after) * slack)
    upper = (law.sf(after) <= v * slack) & (v <= law.sf(before) * slack)
    for i in np.flatnonzero(~np.where(u < v, lower, upper) & np.isfinite(x))[:1]:
        name, wanted, found = ("cdf", u, law.cdf(x)) if u[i] < v[i] else ("sf", v, law.sf(x))
        return f"gives {x[i]:.9g} for a {name} of {wanted[i]:.9g}, but it is {found[i]:.9g} there"
    return None


def tails(law: Law) -> str | None:
    x = law.quantile(_POINTS)
    whole = law.cdf(x) + law.sf(x)
    for i in np.flatnonzero(~(abs(whole - 1) < TOLERANCE))[:1]:
        return f"cdf + sf is {whole[i]:.9g} at {x[i]:.6g}"
    return None


def density(law: Law) -> str | None:
    """It is the cdf's slope, or at an atom its step."""
    x = law.quantile(both_tails(np.linspace(0.03, 0.47, 12)))
    if law.continuous:
        low, high = law.support
        step = 1e-5 * np.minimum(np.gradient(x), np.minimum(x - low, high - x))
        resolved = step > 1e6 * blur(law, x)
        x, step = x[resolved], step[resolved]
        expected = (law.cdf(x + step) - law.cdf(x - step)) / (2 * step)
    else:
        expected = law.cdf(x) - law.cdf(np.nextafter(x, -np.inf))
        x, expected = x[expected > 1e-9], expected[expected > 1e-9]
    found = np.exp(law.logpdf(x))
    for i in np.flatnonzero(~np.isclose(found, expected, rtol=1e-4, atol=0))[:1]:
        return f"is {found[i]:.9g} at {x[i]:.6g}, but the cdf implies {expected[i]:.9g}"
    return None


def moments(law: Law) -> str | None:
    """The mean and sd are those of the quantile function, where its far tails add nothing."""
    mean, sd = law.moments()
    logit = np.linspace(-200, 0, 40_000, endpoint=False) + 0.0025
    point = both_tails(1 / (1 + np.exp(-logit)))
    x, weight = law.quantile(point), point.u * point.v * 0.005
    centre = weight @ x / weight.sum()
    squares = weight * (x - centre) ** 2
    spread = np.sqrt(squares.sum())
    if not (np.isfinite(spread) and squares[0] + squares[-1] < 1e-12 * squares.sum()):
        return None
    for name, stated, found in ("mean", mean, centre), ("sd", sd, spread):
        if stated is None or abs(stated - found) > 0.005 * spread + 1e-12 * abs(centre):
            return f"the {name} is given as {stated}, but the quantiles imply {found:.6g}"
    return None


CHECKS: dict[str, Callable[[Law], str | None]] = {
    check.__name__: check for check in (quantile, tails, density, moments)
}
