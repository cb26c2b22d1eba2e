"""Where a uniform lives: its place among the random numbers, and among a design's coordinates."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ppl.graph.lanes import parameter, random_bits
from ppl.graph.model import Variable
from ppl.graph.node import Node, Value, as_node, astype
from ppl.graph.ops import U64
from ppl.graph.point import Point

SEED = parameter("seed", U64)


def stable_hash(*parts: object) -> int:
    """64 bits that are the same in every process."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())


@dataclass(frozen=True, eq=False)
class Address:
    """One uniform of a sample: a variable's stream, a slot in it, and a position in each loop.

    `extents` has each index's number of values, or None where that is not fixed. `copy` tells
    apart independent copies of the model within one sample: it is a whole number below `copies`.
    If `uneven`, the last index counts the passes of a loop whose length differs between samples.
    """

    stream: str
    slot: tuple[int, ...] = ()
    indices: tuple[Value, ...] = ()
    extents: tuple[int | None, ...] = ()
    retried: bool = False
    copy: Value = 0
    copies: int = 1
    uneven: bool = False

    @property
    def key(self) -> Node:
        """A uint64 that depends on the seed, the stream, the slot and the copy."""
        key: Node = (SEED ^ stable_hash(self.stream, self.slot)) + astype(as_node(self.copy), U64)
        return key

    def bits(self, paired: bool = False) -> Node:
        """64 random bits: independent in every sample, or the same in samples 2k and 2k + 1."""
        if self.uneven and not paired:  # These cost no more once a kernel has packed its lanes.
            return random_bits(~self.key, self.indices[::-1], "passes")
        return random_bits(self.key, self.indices, "paired" if paired else "samples")


def uneven_streams(variables: Iterable[Variable]) -> frozenset[str]:
    """Those of the variables whose innermost loop differs in length between samples."""
    loops = {variable.stream: variable.loops[-1] for variable in variables if variable.loops}
    return frozenset(s for s, loop in loops.items() if loop.count.varying or loop.until.varying)


Points: TypeAlias = Callable[[Address], Point]


def independent(address: Address) -> Point:
    return Point.from_bits(address.bits())


class Coordinate(NamedTuple):
    """An address's dimension, which is below `end`, and valid in the passes that are `covered`."""

    dimension: Value
    end: int
    covered: Value


class Coordinates:
    """Numbers the uniforms of a sample, in the order in which they are first asked for.

    A loop of no fixed length has coordinates for its first `reach` passes. With a reach of 0 it has
    none, and a variable that does not fit whole below `capacity` has none either. `fits` says
    whether every uniform within reach has one, and `complete` whether none lies beyond it too.
    """

    def __init__(self, variables: Iterable[Variable], capacity: int, reach: int = 0) -> None:
        self.capacity, self.reach, self.size = capacity, reach, 0
        self.complete = self.fits = True
        self.blocks: dict[tuple[object, ...], range] = {}
        # Scenarios may differ in a loop's length, and must still agree on its coordinates.
        self._longest: dict[tuple[str, int], int] = {}
        for variable in variables:
            for depth, loop in enumerate(variable.loops):
                place = variable.stream, depth
                self._longest[place] = max(self._longest.get(place, 0), loop.most_passes or 0)

    def locate(self, address: Address) -> Coordinate | None:
        extents = [
            self.reach if n is None else max(n, self._longest.get((address.stream, depth), 0))
            for depth, n in enumerate(address.extents)
        ]
        count = 0 if address.retried else math.prod(extents) * address.copies
        name = (address.stream, address.slot, address.retried, *extents)
        if name not in self.blocks:
            room = self.capacity - self.size
            taken = count if count <= room else room // 2 if self.reach else 0
            self.blocks[name] = range(self.size, self.size + taken)
            self.size += taken
        block = self.blocks[name]
        self.fits &= len(block) == count > 0
        self.complete &= self.fits and None not in address.extents
        if not block:
            return None
        position: Value = 0
        covered: Value = True
        for index, extent, fixed in zip(address.indices, extents, address.extents, strict=True):
            position = position * extent + index
            covered = covered if fixed is not None else covered & (index < extent)
        position = position * address.copies + address.copy
        if len(block) < count:
            covered = covered & (position < len(block))
        return Coordinate(block.start + position, block.stop, covered)
