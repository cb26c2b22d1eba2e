"""What a sampler says to the planner."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ppl.planner.context import Context


class Guarantee(enum.Flag):
    """What a sampler promises, and a method asks for."""

    NONE = 0
    MONOTONE = enum.auto()
    """The draw never falls when one of its uniforms rises."""
    ONE_UNIFORM = enum.auto()
    """Each draw, or each component of a joint one, uses exactly one uniform."""
    FIXED_UNIFORMS = enum.auto()
    """The draw is a function of a fixed number of uniforms: no retrying, no generator."""
    INVERSION = MONOTONE | ONE_UNIFORM | FIXED_UNIFORMS


@dataclass(frozen=True)
class Decline:
    """Why a plugin has nothing to offer. `ppl explain` prints it."""

    reason: str


@dataclass(frozen=True)
class Offer:
    """A way to draw a law.

    `draw` returns the value as a formula, and is called only for the winning offer, so it is the
    place to build tables. For a joint law it returns a function from the component's position to
    its value, or to its `Point` for a copula. `cost` is about the number of additions that take as
    long as one draw; a uniform is 15. `details` is added to the sampler's entry in results.
    """

    draw: Callable[[Context], Any]
    cost: float
    guarantees: Guarantee = Guarantee.NONE
    details: Callable[[], Mapping[str, float]] = field(default=dict)
