"""Kumaraswamy(a, b): a law on [0, 1] like the beta, with the cdf 1 - (1 - x^a)^b.

These formulas are all there is. Truncation, copulas, Sobol points and the kernel follow from them.
"""

import numpy as np

from ppl.plugin import POSITIVE, Family, Formulas, Point, Value, exponential, family


@family(a=POSITIVE, b=POSITIVE)
class Kumaraswamy(Formulas):
    a: Value
    b: Value

    support = 0.0, 1.0

    def logpdf(self, x: Value) -> Value:
        rising = np.where(self.a == 1, 0.0, (self.a - 1) * np.log(x))
        falling = np.where(self.b == 1, 0.0, (self.b - 1) * self._log_rest(x))
        return np.log(self.a * self.b) + rising + falling

    def cdf(self, x: Value) -> Value:
        return -np.expm1(self.b * self._log_rest(x))

    def sf(self, x: Value) -> Value:
        return np.exp(self.b * self._log_rest(x))

    def quantile(self, point: Point) -> Value:
        return np.exp(np.log(-np.expm1(exponential(point) * (-1 / self.b))) * (1 / self.a))

    def _log_rest(self, x: Value) -> Value:
        """log(1 - x^a), with its digits at both ends."""
        log_power = self.a * np.log(x)
        return np.where(log_power < -1, np.log1p(-np.exp(log_power)), np.log(-np.expm1(log_power)))


def ppl_families() -> list[Family]:
    return [Kumaraswamy]
