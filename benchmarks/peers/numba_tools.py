"""Drawing in Numba, and running a sampler with prange and fastmath.

Numba's own generator is a Mersenne Twister behind a function call, so these inline SplitMix64 and
ziggurats instead. Each takes the generator's state, and returns it with the outcome.
"""

import math

import numba
import numpy as np

from benchmarks.peers import tables
from benchmarks.peers.tables import PIECES, REACH
from benchmarks.timing import CORES, Answer, timed

jit = numba.njit(fastmath=True, error_model="numpy", forceinline=True)
rarely = numba.njit(fastmath=True, error_model="numpy")
U = np.uint64

NORMAL_X, NORMAL_Y = tables.ziggurat(
    lambda x: np.exp(-x * x / 2),
    lambda y: np.sqrt(-2 * np.log(y)),
    3.6541528853610088,
    4.92867323399e-3,
)
DECAY_X, DECAY_Y = tables.ziggurat(
    lambda x: np.exp(-x), lambda y: -np.log(y), 7.69711747013104972, 3.949659822581572e-3
)


@jit
def bits(state):
    state += U(0x9E3779B97F4A7C15)
    z = (state ^ state >> U(30)) * U(0xBF58476D1CE4E5B9)
    z = (z ^ z >> U(27)) * U(0x94D049BB133111EB)
    return state, z ^ z >> U(31)


@jit
def uniform(state, low=0.0, high=1.0):
    state, word = bits(state)
    return state, low + np.int64(word >> U(11)) * ((high - low) * 2.0**-53)


@jit
def normal(state):
    while True:
        state, word = bits(state)
        layer = word & U(255)
        x = (np.int64(word) >> 11) * 2.0**-52 * NORMAL_X[layer]
        if abs(x) < NORMAL_X[layer + U(1)]:
            return state, x
        state, x, kept = _normal_edge(state, layer, x)
        if kept:
            return state, x


@rarely
def _normal_edge(state, layer, x):
    while layer == 0:
        state, u = uniform(state)
        state, v = uniform(state)
        excess = -math.log(1 - u) / NORMAL_X[1]
        if -2 * math.log(1 - v) > excess**2:
            return state, math.copysign(NORMAL_X[1] + excess, x), True
    state, y = uniform(state, NORMAL_Y[layer], NORMAL_Y[layer + U(1)])
    return state, x, y < math.exp(-x * x / 2)


@jit
def exponential(state):
    passed = 0.0
    while True:
        state, word = bits(state)
        layer = word & U(255)
        x = np.int64(word >> U(11)) * 2.0**-53 * DECAY_X[layer]
        if x < DECAY_X[layer + U(1)]:
            return state, passed + x
        if layer == 0:
            passed += DECAY_X[1]
            continue
        state, y = uniform(state, DECAY_Y[layer], DECAY_Y[layer + U(1)])
        if y < math.exp(-x):
            return state, passed + x


@jit
def triangular(state, low, mode, high):
    """Stein and Keblis's triangle, which takes no root and no branch."""
    state, u = uniform(state)
    state, v = uniform(state)
    return state, low + (high - mode) * min(u, v) + (mode - low) * max(u, v)


@jit
def outcome(state, cut, pairs):
    state, v = uniform(state, 0.0, len(cut))
    row = np.uint32(v)
    return state, pairs[U(2) * row + U(v >= cut[row])]


@jit
def marginal(pieces, z):
    t = (z + REACH) * (PIECES / (2 * REACH))
    i = np.uint32(min(max(t, 0), PIECES - 1))
    t -= i
    return ((pieces[i, 0] * t + pieces[i, 1]) * t + pieces[i, 2]) * t + pieces[i, 3]


def contenders(sample):
    seeds = np.random.SeedSequence(1).generate_state(CORES, U)

    @numba.njit(parallel=True, fastmath=True, error_model="numpy")
    def sums(seeds, each):
        total = squares = 0.0
        for thread in numba.prange(len(seeds)):
            state, own_total, own_squares = seeds[thread], 0.0, 0.0
            for _ in range(each):
                state, y = sample(state)
                own_total += y
                own_squares += y * y
            total += own_total
            squares += own_squares
        return total, squares

    def run(n):
        each = n // CORES + 1
        return timed(lambda: Answer.of(*sums(seeds, each), each * CORES), each * CORES)

    return {"prange": run}
