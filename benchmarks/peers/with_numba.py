"""The workloads in Numba. Each takes the generator's state, and returns it with the outcome."""

import math

import numpy as np

from benchmarks.peers import tables
from benchmarks.peers.numba_tools import (
    contenders,
    exponential,
    jit,
    marginal,
    normal,
    outcome,
    triangular,
    uniform,
)
from benchmarks.peers.tables import BETA_PIECES, GAMMA_PIECES, PERT_PIECES
from benchmarks.workloads import (
    BAND,
    CUSTOMERS,
    DISCOUNT,
    DRIFT,
    EXPOSURES,
    STEPS,
    TASKS,
    THRESHOLDS,
    VOLATILITY,
)

CUT, PAIRS = tables.TABLE
COUNT_CUT, COUNT_PAIRS = tables.COUNTS
LOG_PARTS = tables.LOG_PARTS


@jit
def weibull(state):
    square = 10.0
    while square > 9:
        state, square = exponential(state)
    return state, math.exp(math.sqrt(square) ** 2)


@jit
def borehole(state):
    state, z = normal(state)
    rw = 0.1 + 0.0161812 * z
    state, z = normal(state)
    g = 7.71 + 1.0056 * z - math.log(abs(rw))
    state, tu = uniform(state, 63070, 115600)
    state, hu = uniform(state, 990, 1110)
    state, tl = uniform(state, 63.1, 116)
    state, hl = uniform(state, 700, 820)
    state, length = uniform(state, 1120, 1680)
    state, kw = uniform(state, 9855, 12045)
    return state, 2 * np.pi * tu * (hu - hl) / (g * (1 + tu / tl) + 2 * length * tu / (rw**2 * kw))


@jit
def table(state):
    return outcome(state, CUT, PAIRS)


@jit
def copula(state):
    state, a = normal(state)
    state, b = normal(state)
    return state, marginal(GAMMA_PIECES, a) * marginal(BETA_PIECES, 0.6 * a + 0.8 * b)


@jit
def asian(state):
    s, total = 100.0, 0.0
    for _ in range(STEPS):
        state, z = normal(state)
        s *= math.exp(DRIFT + VOLATILITY * z)
        total += s
    return state, DISCOUNT * max(total / STEPS - 100, 0)


@jit
def claims(state):
    state, count = outcome(state, COUNT_CUT, COUNT_PAIRS)
    total = 0.0
    for _ in range(count):
        state, z = normal(state)
        total += math.exp(z)
    return state, max(total - 90, 0)


@jit
def queue(state):
    wait = total = 0.0
    for _ in range(CUSTOMERS):
        state, gap = exponential(state)
        state, z = normal(state)
        wait = max(wait + math.exp(0.5 * z - 0.4) - gap, 0)
        total += wait
    return state, total / CUSTOMERS


@jit
def credit(state):
    state, market = normal(state)
    loss = 0.0
    for i in range(len(EXPOSURES)):
        state, own = normal(state)
        loss += EXPOSURES[i] * (0.6 * market + 0.8 * own < THRESHOLDS[i])
    return state, max(loss - 30, 0)


@jit
def project(state):
    longest = 0.0
    for i in range(3):
        total = 0.0
        for j in range(4):
            state, z = normal(state)
            low, mode, high = TASKS[i, 2 * j + 1]
            state, task = triangular(state, low, mode, high)
            total += task + marginal(PERT_PIECES[i, j], z)
        longest = max(longest, total)
    return state, longest


@jit
def system(state):
    log_life = 1e300
    for i in range(5):
        state, a = exponential(state)
        state, b = exponential(state)
        a = math.log(a) * LOG_PARTS[i, 0, 0] + LOG_PARTS[i, 0, 1]
        b = math.log(b) * LOG_PARTS[i, 1, 0] + LOG_PARTS[i, 1, 1]
        log_life = min(log_life, max(a, b))
    return state, math.exp(log_life)


@jit
def walk(state):
    x = steps = 0.0
    while abs(x) <= BAND:
        state, z = normal(state)
        x += z
        steps += 1
    return state, steps


def ways(name):
    return contenders(globals()[name])
