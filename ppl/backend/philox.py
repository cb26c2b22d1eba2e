"""Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), as a formula over uint64."""

from __future__ import annotations

import numpy as np

from ppl.graph.node import Value, astype
from ppl.graph.ops import U64

_LOW = 0xFFFFFFFF


def philox(key: Value, c0: Value, c1: Value, c2: Value, c3: Value) -> tuple[Value, Value]:
    """Output words 0 and 1, then 2 and 3, each pair as a uint64 with the first word low.

    A word is the low half of a uint64. The high half is left dirty, since a vector multiplication
    ignores it for free.
    """
    k0, k1 = key, key >> 32
    for _ in range(10):
        p0, p1 = (c0 & _LOW) * 0xD2511F53, (c2 & _LOW) * 0xCD9E8D57
        c0, c1, c2, c3 = p1 >> 32 ^ (c1 ^ k0), p1, p0 >> 32 ^ (c3 ^ k1), p0
        k0, k1 = k0 + 0x9E3779B9, k1 + 0xBB67AE85
    return c0 & _LOW | c1 << 32, c2 & _LOW | c3 << 32


def pair_bits(key: Value, i: Value, j: Value, k: Value, pair: Value) -> tuple[Value, Value]:
    """The bits of samples `2 * pair` and `2 * pair + 1`, as `lanes.random_bits` lays them out."""
    return philox(
        key, pair, pair >> 32 << 24 | astype(k, U64) & 0xFFFFFF, astype(i, U64), astype(j, U64)
    )


def sample_bits(key: Value, i: Value, j: Value, k: Value, sample: Value, paired: bool) -> Value:
    """The value of a `philox` node."""
    even, odd = pair_bits(key, i, j, k, sample >> 1)
    return even if paired else np.where(sample & 1 == 0, even, odd)
