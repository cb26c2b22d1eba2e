"""Tables and draws for the rewritten peers."""

import math

import numpy as np
from scipy import stats

from benchmarks.peers import tables
from benchmarks.peers.numba_tools import U, bits, jit

# Inversion without a branch. A word's low bit picks a tail and its top 53 the tail's probability,
# whose leading bits as a float index cubic pieces, 32 to an octave. They are good to about 2e-9.
_NODES = (1 - np.cos(np.pi * (np.arange(4) + 0.5) / 4)) / 2
FIRST = 1023 * 32


def inverse(law, then=lambda x: x):
    """Pieces of `then(x)`, so that a function of one input costs no more than the input."""
    piece = np.arange(53 * 32)[:, None]
    p = 2.0 ** (piece // 32 - 54) * (1 + (piece % 32 + _NODES) / 32)
    values = then(np.stack([law.ppf(p), law.isf(p)], axis=1)).reshape(-1, 4)
    pieces = np.linalg.solve(np.vander(_NODES), values.T).T
    assert np.isfinite(pieces).all()
    return np.ascontiguousarray(pieces * 2.0 ** (-47 * np.arange(3, -1, -1)))


@jit
def _place(state):
    state, word = bits(state)
    image = np.float64(np.int64(word >> U(11) | U(1))).view(np.int64)
    i = U(2) * U((image >> 47) - FIRST) + (word & U(1))
    return state, i, np.float64(image & (2**47 - 1))


@jit
def cubic(pieces, i, t):
    return ((pieces[i, 0] * t + pieces[i, 1]) * t + pieces[i, 2]) * t + pieces[i, 3]


@jit
def draw(state, pieces):
    state, i, t = _place(state)
    return state, cubic(pieces, i, t)


NORMAL = inverse(stats.norm())  # measured quicker than the ziggurat


def packed_alias(weights, width):
    """A row for each of a word's top `width` bits: the cut for its other bits, above the alias."""
    keep, other = tables.alias(np.pad(weights, (0, 2**width - len(weights))))
    cut = (np.clip(keep, 0, 1 - 2.0**-53) * 2.0 ** (64 - width)).astype(U)
    return cut << U(width) | other.astype(U)


@jit
def pick(state, table, width):
    state, word = bits(state)
    row, mask = word >> U(64 - width), U((1 << width) - 1)
    entry = table[row]
    return state, row if word << U(width) | mask < entry else entry & mask


def lognormal(mean, sd):
    variance = math.log1p((sd / mean) ** 2)
    return stats.lognorm(math.sqrt(variance), scale=mean * math.exp(-variance / 2))


LOWEST, OCTAVES = -64, 80


def octaves(function):
    """Cubic pieces of a function of a positive number, 32 to an octave."""
    piece = np.arange(OCTAVES * 32)[:, None]
    values = function(2.0 ** (piece // 32 + LOWEST) * (1 + (piece % 32 + _NODES) / 32))
    pieces = np.linalg.solve(np.vander(_NODES), values.T).T
    assert np.isfinite(pieces).all()
    return np.ascontiguousarray(pieces * 2.0 ** (-47 * np.arange(3, -1, -1)))


@jit
def look_up(pieces, x):
    image = np.float64(x).view(np.int64)
    i = min(U((image >> 47) - (1023 + LOWEST) * 32), U(OCTAVES * 32 - 1))
    return cubic(pieces, i, np.float64(image & (2**47 - 1)))


@jit
def gauss(state, mean, sd):
    state, z = draw(state, NORMAL)
    return state, mean + sd * z


@jit
def triangle(state, low, mode, high):
    """Stein and Keblis's triangle from the halves of one word, whose blend has 2^63 values."""
    state, word = bits(state)
    u, v = np.int64(word >> U(32)), np.int64(word & U(2**32 - 1))
    rise, fall = (mode - low) * 2.0**-32, (high - mode) * 2.0**-32
    return state, low + (rise + fall) / 2 + fall * min(u, v) + rise * max(u, v)
