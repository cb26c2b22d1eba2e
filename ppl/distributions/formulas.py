"""What the author of a family writes, and helpers that keep both tails' digits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from ppl.distributions.distribution import Moments
from ppl.graph.node import Value
from ppl.graph.point import Point


@dataclass_transform(eq_default=False)
class Formulas:
    """A distribution as NumPy formulas in the parameters that the subclass annotates.

    Only `logpdf` is required; what is left out is computed from it. The formulas are called with
    floats, arrays and nodes, for x inside `support` only, so they choose with `np.where`, never
    with `if`. Set `whole` for a mass function on whole numbers, and clear `normalised` if `logpdf`
    leaves out its constant. Clear `closed_form` if `quantile` is a numerical search: it is then
    used only where a table cannot be, because the parameters vary. Set `one_peak` if the masses of
    a `whole` law never rise again once they fall, so that a list of them can end where they vanish.
    """

    whole: ClassVar[bool] = False
    normalised: ClassVar[bool] = True
    closed_form: ClassVar[bool] = True
    one_peak: ClassVar[bool] = False
    fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        own = (name for name in cls.__annotations__ if not hasattr(Formulas, name))
        cls.fields = tuple(dict.fromkeys([*cls.fields, *own]))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        vars(self).update(zip(self.fields, args, strict=False), **kwargs)

    @property
    def support(self) -> tuple[Value, Value]:
        return -np.inf, np.inf

    def logpdf(self, x: Value) -> Value:
        raise NotImplementedError

    def cdf(self, x: Value) -> Value:
        """P(X <= x)."""
        raise NotImplementedError

    def sf(self, x: Value) -> Value:
        """P(X > x), written out: `1 - cdf` has no digits left in the upper tail."""
        raise NotImplementedError

    def quantile(self, point: Point) -> Value:
        """The x with P(X <= x) = `point.u` and P(X > x) = `point.v`. The smaller is exact."""
        raise NotImplementedError

    def moments(self) -> Moments:
        """Mean and sd, with NaN or infinity for one that does not exist."""
        raise NotImplementedError

    def landmarks(self) -> Sequence[float]:
        """A point on each peak, and each kink, jump or pole. Left out, peaks are searched for."""
        raise NotImplementedError

    def has(self, formula: str) -> bool:
        return getattr(type(self), formula) is not getattr(Formulas, formula)


def exponential(point: Point) -> Value:
    """-log(1 - u), to full precision at both ends, for the price of one logarithm."""
    # The first term is what rounding took from v, which matters only where v is nearly 1.
    return point.monotone((point.u - (1 - point.v)) - np.log(point.v))


def xlogy(x: Value, y: Value) -> Value:
    """x log y, and 0 where x is."""
    return np.where(x == 0, 0.0, x * np.log(y))
