"""A uniform random number that keeps its digits in both tails."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ppl.graph.node import Node, Value, apply, composite, number, special, view
from ppl.graph.ops import F64, U64

LEAST_UNIFORM = 2.0**-53
MOST_SCORE = 8.209536151601386
"""The normal quantile of 1 - `LEAST_UNIFORM`."""


@composite(cost=3)
def uniform(bits: Value) -> Value:
    """The midpoint of one of 2^52 equal cells, chosen by the top 52 bits of a uint64."""
    return view(bits >> 12 | 0x3FF << 52, F64) - (1 - LEAST_UNIFORM)


def is_mantissa(x: Node) -> bool:
    """Whether `x` is from 1 to just under 2 by its very bits, as that inside `uniform` is."""
    bits = x.args[0]
    if bits.op != "bitwise_or" or number(bits.args[1]) != 0x3FF << 52:
        return False
    low = bits.args[0]
    shapes = ("right_shift", 12), ("bitwise_and", (1 << 52) - 1)
    return bool(low.args) and (low.op, number(low.args[-1])) in shapes


@composite(cost=0)
def monotone(x: Value, u: Value) -> Value:
    return x


@composite(cost=62)
def signed_tail(z: Value) -> Value:
    return np.copysign(np.maximum(special.ndtr(-abs(z)), 5e-324), -z)


@dataclass(frozen=True, eq=False)
class Point:
    """`u` strictly inside (0, 1), with `v` = 1 - u. The smaller of the two has full precision.

    Neither is below `least`, where that is known: a table then needs no code for the far tails.
    """

    u: Value
    v: Value
    known_z: Value = None
    least: float = 0.0

    @classmethod
    def from_bits(cls, bits: Value) -> Point:
        computed = isinstance(bits, Node) and bits.op not in ("random_bits", "design_bits")
        u = uniform(apply("design_bits", bits) if computed else bits)
        return cls(u, 1 - u, least=LEAST_UNIFORM)

    @classmethod
    def from_normal(cls, z: Value) -> Point:
        return cls._from_tail(signed_tail(z), z)

    @classmethod
    def unpack(cls, packed: Value) -> Point:
        traced = isinstance(packed, Node) and packed.op == "signed_tail"
        return cls._from_tail(packed, packed.args[0] if traced else None)

    @classmethod
    def _from_tail(cls, tail: Value, z: Value) -> Point:
        lower = tail > 0
        return cls(np.where(lower, tail, 1 + tail), np.where(lower, 1 - tail, -tail), z)

    @property
    def is_from_bits(self) -> bool:
        return isinstance(self.u, Node) and self.u.op == "uniform" and self.v is 1 - self.u

    @property
    def bits(self) -> Value:
        """A uint64 from which `from_bits` makes this point, to within 2^-52."""
        if self.is_from_bits:
            return self.u.args[0]
        return view(np.clip(self.u + (1 - LEAST_UNIFORM), 1.0, 2 - 2 * LEAST_UNIFORM), U64) << 12

    def monotone(self, x: Value) -> Value:
        """`x`, marked as a rising or falling function of this point alone: a table may give it."""
        return monotone(x, self.u) if isinstance(x, Node) and self.is_from_bits else x

    @property
    def packed(self) -> Value:
        """The point as one number: u in the lower half, -v in the upper."""
        if self.known_z is not None:
            return signed_tail(self.known_z)
        return np.where(self.u < self.v, self.u, -self.v)

    @property
    def z(self) -> Value:
        """The standard normal quantile. It is free if the point came from one."""
        if self.known_z is not None:
            return self.known_z
        if isinstance(self.v, Node) and self.v is 1 - self.u:  # v has no digits that u lacks
            return self.monotone(special.ndtri(self.u))
        return np.copysign(
            special.ndtri(np.where(self.u < self.v, self.u, self.v)), self.u - self.v
        )

    def ordinary(self) -> Point:
        """The nearest point that is no further out than one from bits can be."""
        if self.known_z is not None:
            z = np.clip(self.known_z, -MOST_SCORE, MOST_SCORE)
            return replace(Point.from_normal(z), least=LEAST_UNIFORM)
        u, v = (np.maximum(side, LEAST_UNIFORM) for side in (self.u, self.v))
        return Point(u, v, least=LEAST_UNIFORM)

    def mirrored(self, where: Value = True) -> Point:
        u, v = apply("where", where, self.v, self.u), apply("where", where, self.u, self.v)
        z = None if self.known_z is None else apply("where", where, -self.known_z, self.known_z)
        return Point(u, v, z, self.least)
