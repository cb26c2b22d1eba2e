"""The workloads in NumPy and SciPy. Each allocates once, and then works in place."""

import numpy as np
from scipy import special, stats
from scipy.stats import sampling

from benchmarks import workloads as w
from benchmarks.peers import tables
from benchmarks.peers.blocks import BLOCKS, spread
from benchmarks.peers.numpy_tools import add_triangular, contenders, marginal, outcomes, uniform


def weibull(rng, n):
    x = np.empty(n)

    def draw():
        rng.standard_exponential(out=x)
        beyond = np.flatnonzero(x > 9)
        x[beyond] %= 9  # the law has no memory, so this truncates it exactly
        return np.exp(np.square(np.sqrt(x, out=x), out=x), out=x)

    return draw


def weibull_unuran(rng, n):
    law = sampling.NumericalInversePolynomial(stats.weibull_min(2), domain=(0, 3), random_state=rng)

    def draw():
        x = law.rvs(n)
        return np.exp(np.square(x, out=x), out=x)

    return draw


def borehole(rng, n):
    arrays = np.empty((9, n))

    def draw():
        rw, g, tu, hu, tl, hl, length, kw, spare = arrays
        rng.standard_normal(out=arrays[:2])
        rw *= 0.0161812
        rw += 0.1
        g *= 1.0056
        g += 7.71
        g -= np.log(np.abs(rw, out=spare), out=spare)
        np.divide(uniform(rng, tu, 63070, 115600), uniform(rng, tl, 63.1, 116), out=tl)
        tl += 1
        g *= tl
        np.square(rw, out=rw)
        rw *= uniform(rng, kw, 9855, 12045)
        np.multiply(uniform(rng, length, 2240, 3360), tu, out=length)
        g += np.divide(length, rw, out=length)
        np.subtract(uniform(rng, hu, 990, 1110), uniform(rng, hl, 700, 820), out=hu)
        hu *= tu
        hu *= 2 * np.pi
        return np.divide(hu, g, out=hu)

    return draw


def table(rng, n):
    return outcomes(rng, n, *tables.TABLE)


def table_unuran(rng, n):
    law, y = sampling.DiscreteAliasUrn(w.WEIGHTS, random_state=rng), np.empty(n)
    return lambda: w.VALUES.take(law.rvs(n), out=y, mode="wrap")


def _correlated(rng, z, spare):
    rng.standard_normal(out=z)
    z[1] *= 0.8
    z[1] += np.multiply(z[0], 0.6, out=spare)


def copula(rng, n):
    z, x, spare, piece = np.empty((2, n)), np.empty((2, n)), np.empty(n), np.empty(n, np.intp)
    marginals = [np.ascontiguousarray(c.T) for c in (tables.GAMMA_PIECES, tables.BETA_PIECES)]

    def draw():
        _correlated(rng, z, spare)
        for t, value, columns in zip(z, x, marginals, strict=True):
            marginal(columns, t, value, spare, piece)
        return np.multiply(*x, out=spare)

    return draw


def copula_unuran(rng, n):
    z, y = np.empty((2, n)), np.empty(n)
    a, b = (sampling.NumericalInversePolynomial(law) for law in (tables.GAMMA, tables.BETA))

    def draw():
        _correlated(rng, z, y)
        u, v = special.ndtr(z, out=z)
        return np.multiply(a.ppf(u), b.ppf(v), out=y)

    return draw


def asian(rng, n):
    arrays = np.empty((3, n))

    def draw():
        z, s, total = arrays
        s[:], total[:] = 100 / w.STEPS, -100
        for _ in range(w.STEPS):
            rng.standard_normal(out=z)
            z *= w.VOLATILITY
            z += w.DRIFT
            s *= np.exp(z, out=z)
            total += s
        return np.multiply(np.maximum(total, 0, out=total), w.DISCOUNT, out=total)

    return draw


def claims(rng, n):
    room, sums = np.empty(256 * 80), np.empty((n // 256, 256))

    def draw():
        ends = rng.poisson(50, sums.shape).cumsum(1)
        starts = np.column_stack([np.zeros(len(ends), np.intp), ends[:, :-1]])
        for first, end, row in zip(starts, ends[:, -1], sums, strict=True):
            losses = rng.standard_normal(out=room[:end])
            np.add.reduceat(np.exp(losses, out=losses), first, out=row)  # no count is 0: e^-50
        return np.maximum(sums.ravel() - 90, 0)

    return draw


def queue(rng, n):
    arrays = np.empty((3, n))

    def draw():
        x, wait, total = arrays
        arrays[1:] = 0
        for _ in range(w.CUSTOMERS):
            rng.standard_normal(out=x)
            x *= 0.5
            x -= 0.4
            wait += np.exp(x, out=x)
            wait -= rng.standard_exponential(out=x)
            total += np.maximum(wait, 0, out=wait)
        return np.divide(total, w.CUSTOMERS, out=total)

    return draw


def credit(rng, n):
    own, loss = np.empty((256, len(w.EXPOSURES))), np.empty((n // 256, 256))
    limits = w.THRESHOLDS / 0.8

    def draw():
        for row, market in zip(loss, 0.75 * rng.standard_normal((*loss.shape, 1)), strict=True):
            np.add(rng.standard_normal(out=own), market, out=own)
            np.matmul(np.less(own, limits, out=own), w.EXPOSURES, out=row)
        return np.maximum(loss.ravel() - 30, 0)

    return draw


def project(rng, n):
    (z, value, spare), u, piece = np.empty((3, n)), np.empty((2, n)), np.empty(n, np.intp)
    totals, marginals = np.empty((3, n)), np.ascontiguousarray(tables.PERT_PIECES.swapaxes(2, 3))

    def draw():
        for total, chain, perts in zip(totals, w.TASKS[:, 1::2], marginals, strict=True):
            total[:] = chain[:, 0].sum()
            for (low, mode, high), columns in zip(chain, perts, strict=True):
                total += marginal(columns, rng.standard_normal(out=z), value, spare, piece)
                add_triangular(rng, total, low, mode, high, u, z)
        return totals.max(axis=0, out=z)

    return draw


def system(rng, n):
    x, life = np.empty((2, n)), np.empty(n)

    def draw():
        life[:] = np.inf
        for pair in tables.LOG_PARTS:
            np.log(rng.standard_exponential(out=x), out=x)
            np.add(np.multiply(x, pair[:, :1], out=x), pair[:, 1:], out=x)
            np.minimum(life, np.maximum(*x, out=x[0]), out=life)
        return np.exp(life, out=life)

    return draw


def walk(rng, n):
    room, y = np.empty(n), np.empty(n)

    def draw():
        x, steps = np.zeros(n), 0
        while left := len(x):
            x += rng.standard_normal(out=room[:left])
            x, steps = x[np.abs(x, out=room[:left]) <= w.BAND], steps + 1
            y[len(x) : left] = steps
        return y

    return draw


def ways(name):
    blocks = BLOCKS if name not in ("asian", "claims", "queue", "credit") else (2**12, 2**14)
    found = contenders(globals()[name], blocks)
    if tabled := globals().get(f"{name}_unuran"):
        found["UNU.RAN"] = spread(tabled, 2**15)
    return found
