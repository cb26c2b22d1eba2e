"""Nodes that stand for a run's arguments, or for a sample's place in the run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ppl.graph.node import Node, Table, Value, as_node, astype, const, make
from ppl.graph.ops import F64, U32, U64

GROUP_SIZE = 32
"""Blocks start at a multiple of this many samples, and no vector is wider."""

SAMPLE = make("sample", (), None, U64)
"""The sample's number, below 2^41."""

GROUP = make("group", (), None, U64)
"""`SAMPLE // GROUP_SIZE`. A kernel computes it, and what follows from it, once per vector."""

Sharing = Literal["samples", "paired", "passes"]
"""What shares one output of the generator."""

_NO_INDEX = const(0, U32)


def parameter(name: str, dtype: str = F64) -> Node:
    """A number given with each block, so that changing it recompiles nothing."""
    return make("parameter", (), name, dtype)


def take_lanes(table: Table, offset: Value) -> Node:
    """`table[offset + SAMPLE % GROUP_SIZE]`: one plain load when `offset` is not varying."""
    return make("take_lanes", [astype(as_node(offset, U64), U64)], table, table.values.dtype.name)


def given(row: Value) -> Node:
    """This sample's entry in one row of the matrix given with the block. `row` is clamped."""
    return make("input", [as_node(row)])


def partner(value: Node) -> Node:
    """`value` in the other sample of the pair 2k, 2k + 1. Not for use inside a loop."""
    return make("partner", [value], None, value.dtype)


def mix(x: Value) -> Value:
    """A well-mixed uint64 from any other: the finaliser of SplitMix64 (Steele et al. 2014)."""
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
    x = (x ^ x >> 27) * 0x94D049BB133111EB
    return x ^ x >> 31


def random_bits(key: Node, indices: Sequence[Node], sharing: Sharing = "samples") -> Node:
    """64 bits of ARS-7, addressed by a uint64 key, the sample, and loop indices.

    From its low end, the counter holds 40 bits of an output's number, 24 of the third index, and 32
    of each of the first two. Further indices are mixed into the key, which is both halves of ARS's.

    Samples 0, 1, 4 and 5 of each eight share one output, and 2, 3, 6 and 7 the next. Of an output
    w, the nth sample has w[n] as its high half, and w[n + 1] ^ w[n + 2] as its low half, counting
    modulo 4. The high halves are independent, and so are all the bits of any two samples, since
    they determine w. If "paired", sample 2k + 1 gets the bits of sample 2k.

    If "passes" share instead, the output's number is the sample's, and the counter holds half the
    first index. An even index gets the output's low 64 bits, and an odd one the rest.
    """
    words = [astype(as_node(index), U32) for index in indices] + [_NO_INDEX] * (3 - len(indices))
    for word in words[3:]:
        key = mix(key) + astype(word, U64)
    return make("random_bits", [key, *words[:3], SAMPLE], sharing, U64)
