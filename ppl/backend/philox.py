"""Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), as formulas over uint32 words."""

from __future__ import annotations

import numpy as np

from ppl.graph.node import Value, astype
from ppl.graph.ops import U32, U64

ROUNDS = 10


def start(key: Value, i: Value, j: Value, k: Value, sample: Value) -> tuple[Value, ...]:
    """The four words of the counter that `lanes.random_bits` describes, then the key's two."""
    shared = astype(sample >> 34, U32) << 24 | k & 0xFFFFFF
    return astype(sample >> 2, U32), shared, i, j, astype(key, U32), astype(key >> 32, U32)


def one_round(*state: Value) -> tuple[Value, ...]:
    c0, c1, c2, c3, k0, k1 = state
    (high0, low0), (high1, low1) = _product(c0, 0xD2511F53), _product(c2, 0xCD9E8D57)
    return high1 ^ (c1 ^ k0), low1, high0 ^ (c3 ^ k1), low0, k0 + 0x9E3779B9, k1 + 0xBB67AE85


def _product(word: Value, factor: int) -> tuple[Value, Value]:
    return astype(astype(word, U64) * factor >> 32, U32), word * factor


def halves(*state: Value) -> tuple[Value, ...]:
    """From the last state, the low and the high half of the bits of each of four samples."""
    w = state[:4]
    return tuple(half for n in range(4) for half in (w[n - 3] ^ w[n - 2], w[n]))


def sample_bits(key: Value, i: Value, j: Value, k: Value, sample: Value, paired: bool) -> Value:
    """The value of a `philox` node."""
    state = start(key, i, j, k, sample)
    for _ in range(ROUNDS):
        state = one_round(*state)
    words = halves(*state)
    for bit in (2,) if paired else (2, 1):
        first, size = sample & bit == 0, 2 * bit
        words = tuple(np.where(first, words[n], words[n + size]) for n in range(size))
    return astype(words[0], U64) | astype(words[1], U64) << 32
