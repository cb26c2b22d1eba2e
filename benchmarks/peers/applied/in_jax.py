"""The applied models in JAX. Each gives a block of outcomes from its arrays of uniforms."""

import math

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks import applied as h
from benchmarks.peers.applied import tables as t
from benchmarks.peers.jax_tools import at, contenders, marginal, normal, outcome, stored, triangular
from benchmarks.peers.tables import REACH


def _between(u, low, high):
    return low + (high - low) * u


def fatigue(uniform):
    log_flaw = _between(uniform(0), *t.LOG_FLAWS)
    toughness = 60 * jnp.sqrt(jnp.sqrt(-jnp.log(uniform(1))))
    peak = 180 - 15 * jnp.log(-jnp.log(uniform(2)))
    swing = 80 + 6 * normal(uniform(3))
    geometry = triangular(uniform(4), uniform(5), 1.05, 1.12, 1.25)
    m = _between(uniform(6), 2.8, 3.2)
    k = 1 - m / 2
    log_critical = jnp.log(((20 + toughness) / (geometry * peak)) ** 2 / np.pi)
    log_rate = -25.7 + 0.3 * normal(uniform(7)) + m * jnp.log(geometry * swing * np.sqrt(np.pi))
    cycles = (jnp.exp(k * log_critical - log_rate) - jnp.exp(k * log_flaw - log_rate)) / k
    return jnp.maximum(cycles, 0) / 1e6


def orifice(uniform):
    def gauge(i):
        reading, scatter, calibration, drift, digit, room = h.GAUGES[i]
        u = [uniform(8 + 6 * i + j) for j in range(6)]
        x = reading + scatter * marginal(t.READING_PIECES, stored(normal(u[0])))
        x += calibration * normal(u[1]) + _between(u[2], -drift, drift)
        v = _between(u[3], -1, 1)
        return x + triangular(*u[4:], -digit, 0, digit) + room * v * jnp.polyval(t.SINE, v * v)

    dp, p, temp = map(gauge, range(3))
    warming = temp - 293.15
    bore = (0.12 + 2e-5 * normal(uniform(0))) * (1 + _between(uniform(1), 15e-6, 17e-6) * warming)
    pipe = (0.2 + 2e-4 * normal(uniform(2))) * (1 + _between(uniform(3), 10e-6, 12e-6) * warming)
    b4 = (bore / pipe) ** 4
    molar = 0.0175 + 3e-5 * normal(uniform(4))
    rho = p * molar / (_between(uniform(5), 0.908, 0.912) * 8.314462 * temp)
    drop = 1 - jnp.exp(jnp.log(1 - dp / p) / _between(uniform(6), 1.27, 1.33))
    expansion = 1 - (0.351 + 0.256 * b4 + 0.93 * b4**2) * drop
    area = (0.604 + 0.0015 * normal(uniform(7))) * np.pi / 4 * bore**2
    return area * expansion * jnp.sqrt(2 * dp * rho / (1 - b4))


def wind(uniform):
    def resampled(rows, u):
        return at(rows, (u * len(rows)).astype(jnp.int32))

    speed, price = resampled(t.RECORDS, uniform(0)).T
    lift = stored(jnp.exp(h.LOG_HEIGHTS * (0.14 + 0.03 * normal(uniform(1)))))
    v = (speed + resampled(h.RESIDUALS, uniform(2))) * lift
    power = jnp.where(v > 25, 0, 3 * jnp.clip((v**3 - 3**3) / (12**3 - 3**3), 0, 1))
    return outcome(uniform(3), *t.RUNNING) * power * price


def treaty(uniform):
    z = [stored(normal(uniform(i))) for i in range(5)]
    product = math.prod(uniform(5 + i) for i in range(h.COPULA_DF // 2))
    spread = stored(-t.SPREAD * jnp.log(product))

    def member(i):
        x = sum(t.CHOLESKY[i, j] * z[j] for j in range(i + 1))
        return marginal(t.TREATY_PIECES[i], stored(REACH * x * jax.lax.rsqrt(x * x + spread)))

    fire, marine, motor, storm, flood = map(member, range(5))
    damage = 200 * (1 - (1 - storm) * (1 - flood))
    return jnp.clip(jnp.minimum(fire, 50) + marine + motor + damage - 120, 0, 100)


def drawdown(uniform):
    def step(day, state):
        variance, fall, worst = state
        z = marginal(t.SHOCK_PIECES, stored(normal(uniform(day))))
        fall = jnp.maximum(fall - h.GAIN - jnp.sqrt(variance) * z, 0)
        return h.OMEGA + (h.ALPHA * z * z + h.BETA) * variance, fall, jnp.maximum(worst, fall)

    zero = jnp.zeros_like(uniform(0))
    _, _, worst = jax.lax.fori_loop(0, h.DAYS, step, (zero + h.FIRST_VARIANCE, zero, zero))
    return 1 - jnp.exp(-worst)


def renewal(uniform):
    def step(state):
        k, clock, total = state
        life = h.LIFE_SCALE * jnp.exp(jnp.log(-jnp.log(uniform(2 * k))) / h.LIFE_SHAPE)
        outage = jnp.exp(0.6 * normal(uniform(2 * k + 1)) - 3.5)
        failed = life < h.AGE
        end = clock + jnp.where(failed, life + outage, h.AGE)
        cost = jnp.exp(-0.06 * end) * jnp.where(failed, 8 + 150 * outage, 2)
        return k + 1, end, total + jnp.where(clock < h.HORIZON, cost, 0)

    zero = jnp.zeros_like(uniform(0))
    return jax.lax.while_loop(lambda s: s[1].min() < h.HORIZON, step, (0, zero, zero))[2]


def ways(name):
    return contenders(globals()[name])
