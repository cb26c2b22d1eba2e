"""The workloads in JAX. Each gives a block of outcomes from its arrays of uniforms."""

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks import workloads as w
from benchmarks.peers import tables
from benchmarks.peers.jax_tools import at, contenders, marginal, normal, outcome, stored, triangular


def weibull(uniform):
    return jnp.exp(jnp.sqrt(-jnp.log(1 + np.expm1(-9) * uniform(0))) ** 2)


def borehole(uniform):
    rw = 0.1 + 0.0161812 * normal(uniform(6))
    g = 7.71 + 1.0056 * normal(uniform(7)) - jnp.log(abs(rw))
    ranges = (63070, 115600), (990, 1110), (63.1, 116), (700, 820), (1120, 1680), (9855, 12045)
    tu, hu, tl, hl, length, kw = (a + (b - a) * uniform(k) for k, (a, b) in enumerate(ranges))
    return 2 * np.pi * tu * (hu - hl) / (g * (1 + tu / tl) + 2 * length * tu / (rw**2 * kw))


def table(uniform):
    return outcome(uniform(0), *tables.TABLE)


def copula(uniform):
    a, b = stored(normal(uniform(0))), stored(normal(uniform(1)))
    return marginal(tables.GAMMA_PIECES, a) * marginal(tables.BETA_PIECES, 0.6 * a + 0.8 * b)


def asian(uniform):
    def step(t, state):
        s = state[0] * jnp.exp(w.DRIFT + w.VOLATILITY * normal(uniform(t)))
        return s, state[1] + s

    zero = jnp.zeros_like(uniform(0))
    _, total = jax.lax.fori_loop(0, w.STEPS, step, (zero + 100, zero))
    return w.DISCOUNT * jnp.maximum(total / w.STEPS - 100, 0)


def claims(uniform):
    count = outcome(uniform(0), *tables.COUNTS)

    def step(i, total):
        return total + jnp.where(i <= count, jnp.exp(normal(uniform(i))), 0)

    total = jax.lax.fori_loop(1, count.max() + 1, step, jnp.zeros(count.shape))
    return jnp.maximum(total - 90, 0)


def queue(uniform):
    def step(i, state):
        service = jnp.exp(0.5 * normal(uniform(2 * i)) - 0.4)
        wait = jnp.maximum(state[0] + service + jnp.log(uniform(2 * i + 1)), 0)
        return wait, state[1] + wait

    zero = jnp.zeros_like(uniform(0))
    return jax.lax.fori_loop(0, w.CUSTOMERS, step, (zero, zero))[1] / w.CUSTOMERS


def credit(uniform):
    market = 0.6 * normal(uniform(len(w.EXPOSURES)))

    def step(i, loss):
        fails = market + 0.8 * normal(uniform(i)) < at(w.THRESHOLDS, i)
        return loss + at(w.EXPOSURES, i) * fails

    return jnp.maximum(jax.lax.fori_loop(0, len(w.EXPOSURES), step, 0 * market) - 30, 0)


def project(uniform):
    def task(i, j):
        u = uniform(8 * i + j)
        if j % 2 == 0:
            return marginal(tables.PERT_PIECES[i, j // 2], stored(normal(u)))
        return triangular(u, uniform(24 + 8 * i + j), *w.TASKS[i, j])

    a, b, c = (sum(task(i, j) for j in range(8)) for i in range(3))
    return jnp.maximum(jnp.maximum(a, b), c)


def system(uniform):
    log_life = np.inf
    for i, pair in enumerate(tables.LOG_PARTS):
        a, b = (jnp.log(-jnp.log(uniform(2 * i + j))) * pair[j, 0] + pair[j, 1] for j in (0, 1))
        log_life = jnp.minimum(log_life, jnp.maximum(a, b))
    return jnp.exp(log_life)


def walk(uniform):
    def step(state):
        t, x, steps = state
        inside = abs(x) <= w.BAND
        return t + 1, jnp.where(inside, x + normal(uniform(t)), x), steps + inside

    zero = jnp.zeros_like(uniform(0))
    return jax.lax.while_loop(lambda s: (abs(s[1]) <= w.BAND).any(), step, (0, zero, zero))[2]


def ways(name):
    return contenders(globals()[name])
