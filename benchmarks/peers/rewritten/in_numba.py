"""The rewritten models in Numba. Each takes the generator's state, and returns it and an outcome.

These do what ppl does not: they merge inputs, turn a chain's steps into whole stays, and read
formulas from tables that are good to about 2e-9, where ppl keeps to 1e-10.
"""

import math
from types import SimpleNamespace

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from scipy import special, stats

from benchmarks import rewritten as m
from benchmarks.peers import tables
from benchmarks.peers.numba_tools import U, bits, contenders, jit, marginal, rarely, uniform
from benchmarks.peers.rewritten.tools import (
    NORMAL,
    cubic,
    draw,
    gauss,
    inverse,
    lognormal,
    look_up,
    octaves,
    packed_alias,
    pick,
    triangle,
)


def _beta(mean, sd):
    size = mean * (1 - mean) / sd**2 - 1
    return mean * size, (1 - mean) * size


def _between(low, high, p):
    """The lognormal with these values at p and 1 - p."""
    sigma = math.log(low / high) / (2 * special.ndtri(p))
    return stats.lognorm(sigma, scale=math.sqrt(low * high))


class _Found:
    law, cut = stats.norm(4.2, 0.9), special.ndtr(-4.2 / 0.9)
    ppf = classmethod(lambda c, p: c.law.ppf(c.cut + p * (1 - c.cut)))
    isf = classmethod(lambda c, p: c.law.isf(p * (1 - c.cut)))


STRENGTH = inverse(lognormal(565, 17), lambda x: 2 * x)
FOUND, GROWTH = inverse(_Found), inverse(stats.weibull_min(1.6, scale=1.8))
LENGTH = inverse(lognormal(180, 45), lambda x: 0.31 * x * x / 610)
_scale = 0.3 * math.sqrt(6) / math.pi
PRESSURE = inverse(stats.gumbel_r(10.5 - np.euler_gamma * _scale, _scale))


@jit
def pipeline(state):
    """Multiplied through by the wall, which leaves one division."""
    state, wall = gauss(state, 12.7, 0.38)
    state, length = draw(state, LENGTH)
    bulged = math.sqrt(wall * (wall + length))
    state, found = draw(state, FOUND)
    state, growth = draw(state, GROWTH)
    depth = min(found + growth, 0.85 * wall)
    state, strength = draw(state, STRENGTH)
    state, bias = gauss(state, 1.05, 0.1)
    state, pressure = draw(state, PRESSURE)
    burst = bias * strength * (wall - depth) * bulged / ((610 - wall) * (bulged - depth))
    return state, burst - pressure


# The two lognormals multiply to one.
_litres = lognormal(0.9, 0.5)
SWALLOWED = inverse(
    stats.lognorm(math.hypot(1.1, _litres.args[0]), scale=math.exp(3) * _litres.median())
)
MISSED = inverse(stats.beta(6, 5), np.reciprocal)
CHLORINE = inverse(tables.pert(2, 3.2, 4), lambda x: 10**-x)
# Each side of the triangle is a tail of its own, so that no piece spans the mode.
_SIDES = SimpleNamespace(
    ppf=lambda p: 1 + 0.8 * np.sqrt(2 * p), isf=lambda p: 2.4 - 0.6 * np.sqrt(2 * p)
)
FILTRATION, RISING = inverse(_SIDES, lambda x: 10**-x), 0.8 / 1.4
INFECTED = octaves(lambda dose: -1e4 * np.expm1(-365 * 0.145 * np.log1p(dose / 7.59)))


@jit
def _draw_sided(state, pieces, left):
    """As `draw`, but the first tail has probability `left`."""
    state, word = bits(state)
    u = np.float64(np.int64(word >> U(11) | U(1)))
    right = u > left * 2.0**53
    far = (2.0**53 - u) * ((1 - 2.0**-50) / (1 - left))
    image = np.float64(max(min(u * ((1 - 2.0**-50) / left), far), 1.0)).view(np.int64)
    i = U(2) * U((image >> 47) - 1023 * 32) + U(right)
    return state, cubic(pieces, i, np.float64(image & (2**47 - 1)))


@jit
def water(state):
    state, swallowed = draw(state, SWALLOWED)
    state, missed = draw(state, MISSED)
    state, filtration = _draw_sided(state, FILTRATION, RISING)
    state, chlorine = draw(state, CHLORINE)
    return state, look_up(INFECTED, swallowed * missed * filtration * chlorine)


GROSS, CONTINUUM = inverse(stats.gamma(5201)), inverse(stats.gamma(1841))
BLANK = inverse(stats.gamma(96, scale=1 / 240000))
CURVE, MIXING = inverse(stats.t(6, 1, 0.012)), inverse(stats.lognorm(0.02))
DECAY = inverse(stats.norm(754.1, 0.5), lambda days: math.log(2) / days)
ABSORBED = octaves(lambda x: -x / np.expm1(-x))
USUAL = math.log(2) * 120 / 754.1


@jit
def caesium(state):
    state, gross = draw(state, GROSS)
    state, continuum = draw(state, CONTINUUM)
    state, blank = draw(state, BLANK)
    state, live = uniform(state, 59940.0, 60060.0)
    state, certified = gauss(state, 1520.0, 15.0)
    state, offset = uniform(state, 0.99, 1.01)
    state, mixing = draw(state, MIXING)
    above = (gross - continuum - blank * live) * certified * offset * offset * mixing
    state, decay = draw(state, DECAY)
    state, age = uniform(state, 118.0, 122.0)
    # A series in x, which is under 0.003: the next term is below rounding.
    x = decay * age - USUAL
    above *= math.exp(USUAL) * (1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x / 120)))))
    state, mass = gauss(state, 0.3124 - 0.0418, 2e-4 * math.sqrt(2))
    state, attenuation = gauss(state, 79.0, 3.0)
    state, base = triangle(state, 49.0, 50.0, 51.0)
    above *= look_up(ABSORBED, attenuation * mass / base)
    state, standard = gauss(state, 41.3, 0.09)
    state, curve = draw(state, CURVE)
    state, emission = gauss(state, 0.9763, 0.0008)
    state, dry = triangle(state, 0.89, 0.92, 0.94)
    # The trapezoid is the sum of two uniforms.
    state, word = bits(state)
    summing = 0.86 + 0.02 * 2.0**-32 * np.int64(
        U(2) * (word >> U(32)) + (word & U(2**32 - 1)) + U(1)
    )
    return state, above / (live * mass * standard * curve * emission * dry * summing)


CONVERSION = inverse(tables.pert(0.1, 0.21, 0.37), lambda x: 27 * 0.92 * 0.67 * x)
HOUSED, VOLATILISED = inverse(stats.beta(22, 18)), inverse(stats.beta(*_beta(0.16, 0.05)))
SOIL, PASTURE = inverse(_between(0.003, 0.03, 0.025)), inverse(_between(0.001, 0.014, 0.025))
LEACHED, BOUGHT = inverse(tables.pert(0.01, 0.24, 0.73)), inverse(lognormal(0.62, 0.18))


@jit
def dairy(state):
    state, cows = gauss(state, 220.0, 4.0)
    state, cow_feed = gauss(state, 365 * 19.5, 365 * 1.2)
    state, heifers = gauss(state, 90.0, 4.0)
    state, heifer_feed = gauss(state, 365 * 7.5, 365 * 0.7)
    eaten = cows * cow_feed + heifers * heifer_feed
    state, enteric = gauss(state, 0.027 * 21, 0.027 * 2)
    state, solids = triangle(state, 0.29, 0.33, 0.38)
    state, housed = draw(state, HOUSED)
    state, capacity = gauss(state, 0.24, 0.018)
    state, conversion = draw(state, CONVERSION)
    each = enteric + solids * housed * capacity * conversion
    state, volatilised = draw(state, VOLATILISED)
    state, air = triangle(state, 0.002, 0.01, 0.018)
    state, leached = draw(state, LEACHED)
    state, water = triangle(state, 0.0, 0.011, 0.02)
    indirect = volatilised * air + leached * water
    state, soil = draw(state, SOIL)
    state, pasture = draw(state, PASTURE)
    state, excreted = uniform(state, 429 * 0.12 * 0.15, 429 * 0.12 * 0.18)
    total = eaten * (each + excreted * (pasture + housed * (soil - pasture) + indirect))
    state, fertiliser = gauss(state, 21000.0, 1000.0)
    state, making = triangle(state, 2.8, 3.6, 6.5)
    total += fertiliser * (making + 429 * (soil + indirect))
    state, bought = gauss(state, 420000.0, 15000.0)
    state, factor = draw(state, BOUGHT)
    state, diesel = uniform(state, 2.68 * 22000, 2.68 * 27000)
    state, power = gauss(state, 95000.0, 3000.0)
    state, grid = uniform(state, 0.18, 0.26)
    state, milk = gauss(state, 8400.0, 250.0)
    return state, (total + bought * factor + diesel + power * grid) / (cows * milk)


# 2^(j/256), for an exponential that is inlined and good to 2e-13.
POWERS = (2 ** (np.arange(256) / 256)).view(np.int64)
STEP = math.log(2) / 256


@jit
def _exp_steps(x):
    """exp(x * STEP), for a result that is a normal float."""
    whole = np.rint(x)
    r, k = x - whole, np.int64(whole)
    scale = np.int64(POWERS[k & 255] + (k >> 8 << 52)).view(np.float64)
    return scale * ((1 + STEP * r) + r * r * (STEP**2 / 2 + STEP**3 / 6 * r))


# Each event's beta is a ratio of gammas. The first is drawn with its shape raised by 1 and scaled
# back, in every row, which costs less than a branch on its being below 1.
EVENT = packed_alias(m.RATES, 13)
_a, _b = _beta(m.DAMAGE, m.DAMAGE_SD)
assert _b.min() >= 1 and 37 / _a.min() < 700
_d, _e = _a + 2 / 3, _b - 1 / 3
ROWS = np.column_stack([_d, (9 * _d) ** -0.5, _e, (9 * _e) ** -0.5, -1 / (_a * STEP), m.EXPOSED])
EXPONENTIAL = inverse(stats.expon())


@rarely
def _gamma_kept(d, w, u):
    return w > -1 and math.log1p(-u) < 3 * d * (math.log1p(w) - w * (1 - w * (1 / 2 - w / 3)))


@jit
def _gamma(state, d, c):
    """Marsaglia and Tsang's method, with a squeeze that tightens as the shape grows."""
    while True:
        state, z = draw(state, NORMAL)
        state, u = uniform(state)
        w = c * z
        v = 1 + w
        if u * min(v, 1.0) > 0.75 * d * (w * w) * (w * w) or _gamma_kept(d, w, u):
            return state, d * v * v * v


@jit
def quake(state):
    state, i = pick(state, EVENT, 13)
    state, lost = _gamma(state, ROWS[i, 0], ROWS[i, 1])
    state, spared = _gamma(state, ROWS[i, 2], ROWS[i, 3])
    state, e = draw(state, EXPONENTIAL)
    lost *= _exp_steps(e * ROWS[i, 4])
    state, surge = triangle(state, 1.0, 1.05, 1.3)
    return state, min(max(ROWS[i, 5] * (lost * surge / (lost + spared) - 0.02), 0.0), 250.0)


@intrinsic
def _high(context, a, b):
    """The top half of a product of two words."""

    def emit(context, builder, signature, args):
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(x, wide) for x in args))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), emit


GAINS, HELD = np.exp(m.RETURNS), tuple(float(x) for x in m.HOLDINGS.values())


@jit
def history(state):
    """Two days to a word, each pair with its probability to 4e-13 of itself."""
    a, b, c, d = HELD
    for _ in range(m.HORIZON // 2):
        state, word = bits(state)
        i, j = _high(word, U(m.DAYS)), _high(word * U(m.DAYS), U(m.DAYS))
        a *= GAINS[i, 0] * GAINS[j, 0]
        b *= GAINS[i, 1] * GAINS[j, 1]
        c *= GAINS[i, 2] * GAINS[j, 2]
        d *= GAINS[i, 3] * GAINS[j, 3]
    return state, a + b + c + d


L = np.linalg.cholesky(2 * np.sin(np.pi / 6 * np.array(m.RANKS)))
THICKNESS = tables.from_normal(stats.gamma((85 / 30) ** 2, scale=30**2 / 85))
NET = tables.from_normal(stats.beta(7, 4))
POROSITY = tables.from_normal(stats.beta(*_beta(0.19, 0.035)))
WATER = tables.from_normal(stats.beta(4, 6, 0.1, 0.5))
ACRES = inverse(_between(900, 4200, 0.1), lambda x: 7758e-6 * x)
RECOVERY = inverse(tables.pert(0.15, 0.3, 0.5))


@jit
def prospect(state):
    state, a = draw(state, NORMAL)
    state, b = draw(state, NORMAL)
    state, c = draw(state, NORMAL)
    state, d = draw(state, NORMAL)
    state, acres = draw(state, ACRES)
    state, recovery = draw(state, RECOVERY)
    state, shrinkage = uniform(state, 1.15, 1.35)
    pay = marginal(THICKNESS, a) * marginal(NET, L[1, 0] * a + L[1, 1] * b)
    porosity = marginal(POROSITY, L[2, 0] * a + L[2, 1] * b + L[2, 2] * c)
    water = marginal(WATER, L[3, 0] * a + L[3, 1] * b + L[3, 2] * c + L[3, 3] * d)
    return state, acres * recovery / shrinkage * pay * porosity * (1 - water)


# Marshall and Olkin's mixture, with Kanter's stable variable. Each -log(u) is then a product of
# three tabled draws, two of them shared, and a table takes that straight to the marginal.
ALPHA = 1 / m.THETA


def _kanter(p, upper):
    angle = np.pi * (1 - p if upper else p)
    below = np.sin(ALPHA * angle) ** ALPHA * np.sin((1 - ALPHA) * angle) ** (1 - ALPHA)
    return np.sin(np.pi * p) / below


def _from_log(law, then=lambda x: x):
    def value(t):
        t = np.minimum(t, 100)
        return then(np.where(t > 0.7, law.ppf(np.exp(-t)), law.isf(-np.expm1(-t))))

    return octaves(value)


ANGLE = inverse(SimpleNamespace(ppf=lambda p: _kanter(p, False), isf=lambda p: _kanter(p, True)))
SHARED = inverse(stats.expon(), lambda e: e ** (1 - ALPHA))
OWN = inverse(stats.expon(), lambda e: e**ALPHA)
RAIN = _from_log(stats.gamma(3.2, scale=18))
PEAK_TIME = _from_log(stats.gamma(2.1, scale=4.5), lambda hours: (hours / 2 + 1.6) / (0.208 * 42))
RETENTION = _from_log(stats.beta(3, 2.5), lambda wetness: 25400 / (58 + 32 * wetness) - 254)


@jit
def runoff(state):
    state, angle = draw(state, ANGLE)
    state, shared = draw(state, SHARED)
    shared *= angle
    state, a = draw(state, OWN)
    state, b = draw(state, OWN)
    state, c = draw(state, OWN)
    retention = look_up(RETENTION, shared * c)
    excess = max(look_up(RAIN, shared * a) - 0.2 * retention, 0.0)
    return state, excess * excess / ((excess + retention) * look_up(PEAK_TIME, shared * b))


def _stay(first, now):
    """The law of a stay that starts in year `first`, as 3 * its last year + the next state.

    Years and states count from 0. A next state equal to `now` means that the policy ends.
    """
    weights, staying = np.zeros(3 * m.TERM), 1.0
    for t in range(first, m.TERM):
        lives = math.exp(-m.FRAILTY[now] * 0.009 * 1.105 ** (t + 1)) * (t < m.TERM - 1)
        weights[3 * t : 3 * t + 3] = staying * lives * np.array(m.MOVES[now])
        weights[3 * t + now] = staying * (1 - lives)
        staying *= lives * m.MOVES[now][now]
    return packed_alias(weights, 7)


STAYS = np.array([[_stay(first, now) for now in range(3)] for first in range(m.TERM)])
PRICES, FEES = inverse(stats.lognorm(0.3)), np.array(m.FEES, float)
DISCOUNT = (1.02 / 1.045) ** np.arange(1.0, m.TERM + 1)


@jit
def care(state):
    """A whole stay in a state to a draw, and prices only for the years in care."""
    first, now, total = U(0), U(0), 0.0
    while True:
        state, stay = pick(state, STAYS[first, now], 7)
        last = stay // U(3)
        following = stay - U(3) * last
        if now:
            for t in range(first, last + U(1)):
                state, prices = draw(state, PRICES)
                total += min(FEES[now] * prices, 80.0) * DISCOUNT[t]
        if following == now:
            return state, total
        first, now = last + U(1), following


ERROR = inverse(stats.lognorm(0.25))


@jit
def salmon(state):
    """The exponent is kept in the steps of `_exp_steps`, with the productivity in its level."""
    state, level = gauss(state, 1.4 / STEP, 0.15 / STEP)
    drift, spawners, total = 0.5 * level, 60.0, 0.0
    for _ in range(m.SEASONS):
        state, shock = gauss(state, drift, 0.45 / STEP)
        state, error = draw(state, ERROR)
        state, effort = uniform(state, 0.85, 1.1)
        level = 0.5 * level + shock
        run = spawners * _exp_steps(level - spawners * (1 / (110 * STEP)))
        spawners = max(min(run * (1 - error * effort) + 55 * effort, run), 0.2 * run)
        total += run - spawners
    return state, total / m.SEASONS


_BILLS = [
    (0.8, stats.gamma(4, scale=40)),
    (0.15, stats.lognorm(0.7, scale=math.exp(6.3))),
    (0.05, stats.lognorm(1.1, scale=math.exp(7.6))),
]


def _bill(p, upper):
    """The mixture's own quantile, by bisection, so that no component need be picked."""
    low, high = np.full(p.shape, -20.0), np.full(p.shape, 25.0)
    for _ in range(56):
        middle = (low + high) / 2
        tail = sum(w * (law.sf if upper else law.cdf)(np.exp(middle)) for w, law in _BILLS)
        short = (tail > p) == upper
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return np.exp(low)


_MIXTURE = SimpleNamespace(ppf=lambda p: _bill(p, False), isf=lambda p: _bill(p, True))
BILL = inverse(_MIXTURE, lambda bill: bill - 25)
VISITS = packed_alias(stats.nbinom(2.5, 0.15).pmf(np.arange(256)), 8)


@jit
def health(state):
    state, visits = pick(state, VISITS, 8)
    total = 0.0
    for _ in range(np.int64(visits)):
        state, bill = draw(state, BILL)
        total += max(bill, 0.0)
    return state, max(0.8 * (total - 1500), total - 6000, 0.0)


# The section and the tie are one draw: the customers who wait for the repair, and those switched.
FAULTS = packed_alias(stats.poisson(0.22 * sum(m.LENGTHS)).pmf(np.arange(64)), 6)
CASE = packed_alias(np.outer([0.9, 0.1], m.LENGTHS).ravel(), 4)
WAITING = np.concatenate([m.STRANDED, np.add(m.STRANDED, m.BEYOND)]) / sum(m.STRANDED)
SWITCHED = np.pad(m.BEYOND, (0, len(m.BEYOND))) / sum(m.STRANDED)
REPAIR = inverse(lognormal(210, 150))


@jit
def feeder(state):
    state, faults = pick(state, FAULTS, 6)
    total = 0.0
    for _ in range(np.int64(faults)):
        state, case = pick(state, CASE, 4)
        state, repair = draw(state, REPAIR)
        state, switching = triangle(state, 20.0, 45.0, 120.0)
        total += WAITING[case] * repair + SWITCHED[case] * min(switching, repair)
    return state, total


def ways(name):
    return contenders(globals()[name])
