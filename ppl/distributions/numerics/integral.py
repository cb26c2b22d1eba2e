"""The cdf, exact quantile and moments of a density that has been cut into panels."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from ppl.distributions.distribution import Moments
from ppl.distributions.numerics.control import above, iterate, rank
from ppl.distributions.numerics.panels import DEGREE, NODES, Panels, chebyshev
from ppl.distributions.numerics.search import TIE
from ppl.graph.lookups import Rows
from ppl.graph.node import Table, Value
from ppl.graph.point import Point


class Integral:
    """Panels with their mass summed from each end, so that both tails keep their digits.

    A panel of no width is an atom. `log_total` is the log of the mass before normalising.
    """

    def __init__(self, panels: Panels) -> None:
        top = panels.logmass.max()
        mass = np.exp(panels.logmass - top)
        self.log_total = float(top + np.log(mass.sum()))
        mass /= mass.sum()
        self.panels, self._mass = panels.only(mass > 0), mass[mass > 0]

    def tail(self, x: Value, upper: bool) -> Value:
        rows, _, edges, uppers = self._layout
        beyond = x >= self._median
        panel = rank(edges, above(x))
        row = np.where(beyond, panel - (len(self._mass) - uppers), panel + uppers)
        outer, mass, origin, width, _, *shape = rows[row]
        along = np.where(
            width == 0, np.where(beyond == (x < origin), 1.0, 0.0), (x - origin) / width
        )
        along = np.clip(along, 0, 1)
        near = outer + mass * along * _polynomial(shape, 2 * along - 1)[0]
        return np.where(beyond == upper, near, 1 - near)

    def quantile(self, point: Point) -> Value:
        rows, keys, _, _ = self._layout
        key = np.where(point.u <= point.v, point.u, -point.v)
        outer, mass, origin, width, tilt, *shape = rows[rank(keys, key)]
        share = np.clip((abs(key) - outer) / mass, 0, 1)

        def newton(_: Value, at: Value, short: Value, past: Value) -> tuple[Sequence[Value], Value]:
            mean, slope = _polynomial(shape, 2 * at - 1)
            gap = at * mean - share
            short, past = np.where(gap > 0, short, at), np.where(gap > 0, at, past)
            better = at - gap / (mean + 2 * at * slope)
            trusted = (better >= short) & (better <= past)
            done = ~(abs(gap) > 1e-8 * share) & trusted | ~(past - short > 1e-15 * past)
            return (np.where(trusted, better, (short + past) / 2), short, past), done | (gap == 0)

        start = share / (share + tilt * (1 - share))
        return origin + width * iterate(newton, (start, 0.0, 1.0), 60)[0]

    def moments(self, low: float, high: float) -> Moments:
        left, right, _, heights = self.panels
        quartiles = self._quartiles()
        centre, spread = quartiles[1], quartiles[2] - quartiles[0]
        offset = (left - centre)[:, None] + (right - left)[:, None] * NODES
        root = np.sqrt(self._mass[:, None] * heights * chebyshev()[1])
        # On an endless side, a moment that the last octaves still add to does not exist.
        last = np.zeros(len(left), bool)
        for end, reach in ((low, centre - left), (high, right - centre)):
            if np.isinf(end) and reach.max() > 1e30 * spread > 0:
                last |= reach > reach.max() / 256
        first = offset * root * root
        if not abs(first[last]).sum() <= 1e-4 * abs(first).sum():
            return None, None
        deviation = (offset - first.sum()) * root
        unit = abs(deviation).max() or 1.0
        second = (deviation / unit) ** 2
        exists = second[last].sum() <= 1e-4 * second.sum()
        mean = centre + first.sum()
        # What is left of a symmetric law's mean is the error of the quadrature.
        mean = 0.0 if abs(mean) < 1e-9 * abs(first).sum() else mean
        return mean, unit * np.sqrt(second.sum()) if exists else None

    def _quartiles(self) -> np.ndarray:
        """Roughly: the middles of the panels that hold them."""
        at = np.searchsorted(np.cumsum(self._mass), [0.25, 0.5, 0.75])
        left, right = self.panels.left[at], self.panels.right[at]
        return left + (right - left) * np.array([0, 0.5, 1])  # type: ignore[no-any-return]

    @functools.cached_property
    def _median(self) -> float:
        return float(self.quantile(Point(np.float64(0.5), np.float64(0.5))))

    @functools.cached_property
    def _layout(self) -> tuple[Rows, Table, Table, int]:
        """Rows for the upper half, read from the right, then for the lower; keys that find a row
        from a packed point; the panels' left edges; and the number of upper rows.
        """
        left, right, _, heights = self.panels
        mass = self._mass
        to_left, to_right = np.cumsum(mass), np.cumsum(mass[::-1])[::-1]
        before, after = np.append(0, to_left[:-1]), np.append(to_right[1:], 0)
        upper, lower = after <= 0.5 + 1e-9, before <= 0.5 + 1e-9
        values = np.concatenate([heights[upper, ::-1], heights[lower]])
        shape = np.einsum("ij,jk", np.einsum("ij,jk", values, chebyshev()[0]), _running_mean())
        shape[np.ptp(values, axis=1) == 0] = np.eye(DEGREE + 1)[0]
        sides = [
            (after[upper], before[lower]),
            (mass[upper], mass[lower]),
            (right[upper], left[lower]),
            ((left - right)[upper], (right - left)[lower]),
        ]
        tilt = np.clip(values[:, 0], 1e-3, 1e3)
        rows = np.column_stack([*map(np.concatenate, sides), tilt, shape])
        tie = TIE * np.append(False, left[:-1] == right[:-1])
        keys = np.concatenate([-(to_right * (1 - tie))[upper], (before * (1 + tie))[lower]])
        return Rows(rows), Table(keys), Table(left), int(upper.sum())


def _polynomial(coefficients: Sequence[Value], s: Value) -> tuple[Value, Value]:
    """Its value and its slope."""
    value, slope = coefficients[-1] * s + coefficients[-2], coefficients[-1] + 0.0
    for coefficient in coefficients[-3::-1]:
        # In place, which halves the time that arrays take.
        slope *= s
        slope += value
        value *= s
        value += coefficient
    return value, slope


@functools.cache
def _running_mean() -> np.ndarray:
    """From the Chebyshev coefficients of f to those, in powers of s, of its mean over [-1, s]."""
    powers = np.eye(DEGREE + 1)
    for n in range(2, DEGREE + 1):
        powers[n] = 2 * np.roll(powers[n - 1], 1) - powers[n - 2]
    k, j = np.indices(powers.shape)
    return powers @ np.where(j <= k, (-1.0) ** (k - j) / (k + 1), 0)
