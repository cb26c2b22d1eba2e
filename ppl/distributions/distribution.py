"""The mathematics behind a univariate law, apart from how a model spelt it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ppl.distributions.numerics.control import patch
from ppl.graph.node import Value
from ppl.graph.point import Point

Moments: TypeAlias = tuple[Value, Value]
"""Mean and sd. One that does not exist is None, or not finite."""

Outcomes: TypeAlias = tuple[np.ndarray, np.ndarray]


class Distribution:
    """Functions that hold for every x, inside the support or not, on floats, arrays and nodes.

    It is `constant` if no parameter is a node. A mixture can be neither `discrete` nor
    `continuous`; a discrete one is `whole` if it lives on a run of whole numbers. `cost` is that
    of `quantile`, in additions. `tabulated` says that the quantile is no closed form.
    """

    support: tuple[Value, Value]
    constant: bool
    discrete = False
    continuous = True
    whole = one_peak = False

    @property
    def cost(self) -> float:
        raise NotImplementedError

    @property
    def tabulated(self) -> bool:
        return True

    @property
    def outcomes(self) -> Outcomes | None:
        return None

    def logpdf(self, x: Value) -> Value:
        raise NotImplementedError

    def tail(self, x: Value, upper: bool) -> Value:
        """P(X > x) if `upper`, otherwise P(X <= x), each to full relative precision."""
        raise NotImplementedError

    def either_tail(self, x: Value, upper: Value) -> Value:
        """`tail`, where the side differs between samples."""
        tail = patch(0.0, upper, lambda x: self.tail(x, upper=True), x)
        return patch(tail, ~upper, lambda x: self.tail(x, upper=False), x)

    def quantile(self, point: Point) -> Value:
        raise NotImplementedError

    def moments(self) -> Moments:
        raise NotImplementedError

    def landmarks(self) -> Sequence[float]:
        """A point in each place where the mass gathers, and each kink, jump and pole."""
        return []

    def restricted(self, low: float, high: float) -> tuple[Distribution | None, float] | None:
        """What `truncation.truncate` should return, if this constant kind has a way of its own."""
        return None
