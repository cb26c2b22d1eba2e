"""The generator ARS-7 (Salmon, Moraes, Dror and Shaw 2011): seven rounds of AES on a counter.

Kernels use the processor's instruction for a round. This is the same in NumPy.
"""

from __future__ import annotations

import functools

import numpy as np

from ppl.graph.node import Value, astype
from ppl.graph.ops import U64

ROUNDS = 7
WEYL = (0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B)
"""What the two halves of the key gain before each round."""


def counter(i: Value, j: Value, k: Value, sample: Value) -> tuple[Value, Value]:
    """The low and the high half of the counter that `lanes.random_bits` describes."""
    low = sample >> 3 << 1 | sample >> 1 & 1 | astype(k, U64) << 40
    return low, astype(i, U64) | astype(j, U64) << 32


def own_counter(i: Value, j: Value, k: Value, sample: Value) -> tuple[Value, Value]:
    """`counter`, where two passes share an output."""
    return sample | astype(k, U64) << 40, astype(i, U64) >> 1 | astype(j, U64) << 32


def place(sample: Value) -> tuple[Value, Value, Value]:
    """Which of the four that share an output a sample is, in the form that `share` takes."""
    return sample & 4 != 0, (sample >> 2 ^ sample) & 1 != 0, (~sample & 1) << 5


def share(low: Value, high: Value, upper: Value, crossed: Value, shift: Value) -> Value:
    """A sample's 64 bits, from the halves of the output that it shares with three others."""
    near: Value = np.where(upper, high, low)
    far: Value = np.where(upper, low, high)
    beside: Value = np.where(crossed, high, low)
    return near << shift & 0xFFFFFFFF << 32 | (far ^ beside >> 32) & 0xFFFFFFFF


@functools.cache
def s_box() -> np.ndarray:
    """AES's substitution: the inverse in GF(256), then an affine map (FIPS 197, 5.1.1)."""
    powers = [1]
    while len(powers) < 256:
        powers.append(powers[-1] ^ _doubled(powers[-1]))
    inverse = np.zeros(256, np.uint16)
    inverse[powers] = powers[::-1]
    spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4
    return np.asarray(spread ^ spread >> 8 ^ 0x63).astype(np.uint8)


def mixed(column: Value) -> Value:
    """AES's MixColumns, on a uint32 whose lowest byte is the first row."""
    turned = column >> 8 | column << 24
    pairs = column ^ turned
    return _doubled(pairs) ^ turned ^ (pairs >> 16 | pairs << 16)


def _doubled(word: Value) -> Value:
    """Each byte times two, in GF(256)."""
    return (word & 0x7F7F7F7F) << 1 ^ (word >> 7 & 0x01010101) * 0x1B


def encrypt(counters: np.ndarray, keys: np.ndarray, rounds: int = ROUNDS) -> np.ndarray:
    """Each argument, like the result, has a row of low halves and a row of high ones."""
    state = _columns(counters ^ keys)
    for left in reversed(range(rounds)):
        twice = np.concatenate([_wide_s_box().take(state.view(np.uint16)).view(np.uint32)] * 2)
        state = functools.reduce(np.bitwise_or, (twice[r : r + 4] & 255 << 8 * r for r in range(4)))
        keys = keys + np.array(WEYL, np.uint64)[:, None]
        state = (mixed(state) if left else state) ^ _columns(keys)
    return np.asarray(state[0::2] | state[1::2].astype(np.uint64) << 32)


def _columns(halves: np.ndarray) -> np.ndarray:
    return np.stack([halves, halves >> 32], axis=1).astype(np.uint32, order="C").reshape(4, -1)


@functools.cache
def _wide_s_box() -> np.ndarray:
    """For two bytes at a time."""
    box = s_box().astype(np.uint16)
    return np.asarray(box[:, None] << 8 | box).ravel()


def sample_bits(key: Value, i: Value, j: Value, k: Value, sample: Value, sharing: str) -> Value:
    """The value of a `random_bits` node. Samples with one key and counter share the work."""
    low, high = (own_counter if sharing == "passes" else counter)(i, j, k, sample)
    first = low.min()
    own: Value = slice(None)
    if not any(map(np.ndim, (key, i, j, k))) and low.max() - first < len(low):
        own, low = low - first, first + np.arange(low.max() - first + 1, dtype=np.uint64)
    low, high = encrypt(np.stack(np.broadcast_arrays(low, high)), np.reshape(key, (1, -1)))
    if sharing == "passes":
        return np.where(i & 1, high[own], low[own])
    return share(low[own], high[own], *place(sample >> 1 << 1 if sharing == "paired" else sample))
