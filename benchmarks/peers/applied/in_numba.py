"""The applied models in Numba. Each takes the generator's state, and returns it and an outcome."""

import math

import numpy as np

from benchmarks import applied as h
from benchmarks.peers.applied import tables as t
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
from benchmarks.peers.tables import REACH


@jit
def fatigue(state):
    state, log_flaw = uniform(state, t.LOG_FLAWS[0], t.LOG_FLAWS[1])
    state, x = exponential(state)
    toughness = 60 * math.sqrt(math.sqrt(x))
    state, x = exponential(state)
    peak = 180 - 15 * math.log(x)
    state, z = normal(state)
    swing = 80 + 6 * z
    state, geometry = triangular(state, 1.05, 1.12, 1.25)
    state, z = normal(state)
    state, m = uniform(state, 2.8, 3.2)
    k = 1 - m / 2
    log_critical = math.log(((20 + toughness) / (geometry * peak)) ** 2 / np.pi)
    log_rate = -25.7 + 0.3 * z + m * math.log(geometry * swing * math.sqrt(np.pi))
    cycles = (math.exp(k * log_critical - log_rate) - math.exp(k * log_flaw - log_rate)) / k
    return state, max(cycles, 0) / 1e6


@jit
def _gauge(state, i):
    reading, scatter, calibration, drift, digit, room = h.GAUGES[i]
    state, z = normal(state)
    x = reading + scatter * marginal(t.READING_PIECES, z)
    state, z = normal(state)
    state, drifted = uniform(state, -drift, drift)
    state, rounded = triangular(state, -digit, 0.0, digit)
    state, v = uniform(state, -1.0, 1.0)
    sine = 0.0
    for j in range(len(t.SINE)):
        sine = sine * (v * v) + t.SINE[j]
    return state, x + calibration * z + drifted + rounded + room * v * sine


@jit
def orifice(state):
    state, dp = _gauge(state, 0)
    state, p = _gauge(state, 1)
    state, temp = _gauge(state, 2)
    state, z = normal(state)
    state, alpha = uniform(state, 15e-6, 17e-6)
    bore = (0.12 + 2e-5 * z) * (1 + alpha * (temp - 293.15))
    state, z = normal(state)
    state, alpha = uniform(state, 10e-6, 12e-6)
    b4 = (bore / ((0.2 + 2e-4 * z) * (1 + alpha * (temp - 293.15)))) ** 4
    state, z = normal(state)
    state, compressibility = uniform(state, 0.908, 0.912)
    rho = p * (0.0175 + 3e-5 * z) / (compressibility * 8.314462 * temp)
    state, kappa = uniform(state, 1.27, 1.33)
    drop = 1 - math.exp(math.log(1 - dp / p) / kappa)
    expansion = 1 - (0.351 + 0.256 * b4 + 0.93 * b4**2) * drop
    state, z = normal(state)
    area = (0.604 + 0.0015 * z) * np.pi / 4 * bore**2
    return state, area * expansion * math.sqrt(2 * dp * rho / (1 - b4))


@jit
def wind(state):
    state, u = uniform(state, 0.0, h.HOURS)
    hour = np.uint32(u)
    state, u = uniform(state, 0.0, len(h.RESIDUALS))
    state, z = normal(state)
    state, running = outcome(state, t.RUNNING[0], t.RUNNING[1])
    v = t.RECORDS[hour, 0] + h.RESIDUALS[np.uint32(u)]
    v *= math.exp(h.LOG_HEIGHTS * (0.14 + 0.03 * z))
    power = (v <= 25) * 3 * min(max((v**3 - 3**3) / (12**3 - 3**3), 0), 1)
    return state, running * power * t.RECORDS[hour, 1]


@jit
def _member(i, z, spread):
    x = 0.0
    for j in range(i + 1):
        x += t.CHOLESKY[i, j] * z[j]
    return marginal(t.TREATY_PIECES[i], REACH * x / math.sqrt(x * x + spread))


@jit
def treaty(state):
    spread = 0.0
    for _ in range(h.COPULA_DF // 2):
        state, x = exponential(state)
        spread += t.SPREAD * x
    state, a = normal(state)
    state, b = normal(state)
    state, c = normal(state)
    state, d = normal(state)
    state, e = normal(state)
    z = a, b, c, d, e
    lines = min(_member(0, z, spread), 50) + _member(1, z, spread) + _member(2, z, spread)
    damage = 200 * (1 - (1 - _member(3, z, spread)) * (1 - _member(4, z, spread)))
    return state, min(max(lines + damage - 120, 0), 100)


@jit
def drawdown(state):
    variance, fall, worst = h.FIRST_VARIANCE, 0.0, 0.0
    for _ in range(h.DAYS):
        state, z = normal(state)
        z = marginal(t.SHOCK_PIECES, z)
        fall = max(fall - h.GAIN - math.sqrt(variance) * z, 0)
        worst = max(worst, fall)
        variance = h.OMEGA + (h.ALPHA * z * z + h.BETA) * variance
    return state, 1 - math.exp(-worst)


@jit
def renewal(state):
    clock = total = 0.0
    while clock < h.HORIZON:
        state, x = exponential(state)
        cycle, cost = h.AGE, 2.0
        if x < t.HAZARD:
            state, z = normal(state)
            outage = math.exp(0.6 * z - 3.5)
            cycle = h.LIFE_SCALE * math.exp(math.log(x) / h.LIFE_SHAPE) + outage
            cost = 8 + 150 * outage
        clock += cycle
        total += cost * math.exp(-0.06 * clock)
    return state, total


def ways(name):
    return contenders(globals()[name])
