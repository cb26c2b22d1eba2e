"""The applied models in NumPy and SciPy. Each allocates once, and then works in place."""

import numpy as np

from benchmarks import applied as h
from benchmarks.peers.applied import tables as t
from benchmarks.peers.numpy_tools import add_triangular, contenders, marginal, outcomes, uniform
from benchmarks.peers.tables import REACH


def _affine(x, scale, shift):
    return np.add(np.multiply(x, scale, out=x), shift, out=x)


def _normal(rng, x, mean, sd):
    return _affine(rng.standard_normal(out=x), sd, mean)


def _polynomial(coefficients, x, out):
    np.multiply(x, coefficients[0], out=out)
    for coefficient in coefficients[1:-1]:
        out += coefficient
        out *= x
    return np.add(out, coefficients[-1], out=out)


def _tabled(pieces, n):
    """Returns a function from scores, which are overwritten, into `value`."""
    columns, spare, piece = np.ascontiguousarray(pieces.T), np.empty(n), np.empty(n, np.intp)
    return lambda scores, value: marginal(columns, scores, value, spare, piece)


def fatigue(rng, n):
    (geometry, critical, m, log_rate, x), u = np.empty((5, n)), np.empty((2, n))

    def draw():
        geometry[:] = 1.05
        add_triangular(rng, geometry, 1.05, 1.12, 1.25, u, x)
        np.sqrt(np.sqrt(rng.standard_exponential(out=x), out=x), out=critical)
        _affine(critical, 60 / np.sqrt(np.pi), 20 / np.sqrt(np.pi))
        peak = _affine(np.log(rng.standard_exponential(out=x), out=x), -15, 180)
        np.divide(critical, np.multiply(peak, geometry, out=x), out=critical)
        np.log(np.square(critical, out=critical), out=critical)
        swing = _normal(rng, x, 80 * np.sqrt(np.pi), 6 * np.sqrt(np.pi))
        np.log(np.multiply(swing, geometry, out=x), out=x)
        np.multiply(x, uniform(rng, m, 2.8, 3.2), out=x)
        np.add(_normal(rng, log_rate, -25.7 + np.log(1e6), 0.3), x, out=log_rate)
        k = _affine(m, -0.5, 1)
        for size in (critical, uniform(rng, x, *t.LOG_FLAWS)):
            size *= k
            size -= log_rate
            np.exp(size, out=size)
        np.divide(np.subtract(critical, x, out=x), k, out=x)
        return np.maximum(x, 0, out=x)

    return draw


def orifice(rng, n):
    arrays, u, student = np.empty((7, n)), np.empty((2, n)), _tabled(t.READING_PIECES, n)

    def draw():
        dp, p, temp, bore, b4, x, y = arrays
        for total, gauge in zip(arrays[:3], h.GAUGES, strict=True):
            reading, scatter, calibration, drift, digit, room = gauge
            student(rng.standard_normal(out=x), total)
            _affine(total, scatter, reading - drift - digit)
            total += np.multiply(rng.standard_normal(out=x), calibration, out=x)
            total += np.multiply(rng.random(out=x), 2 * drift, out=x)
            add_triangular(rng, total, -digit, 0, digit, u, x)
            _polynomial(room * t.SINE, np.square(uniform(rng, x, -1, 1), out=u[0]), y)
            total += np.multiply(x, y, out=x)
        np.subtract(temp, 293.15, out=y)
        for size, law, alphas in (
            (bore, (0.12, 2e-5), (15e-6, 17e-6)),
            (b4, (0.2, 2e-4), (10e-6, 12e-6)),
        ):
            _normal(rng, size, *law)
            size *= _affine(uniform(rng, x, *alphas), y, 1)
        np.square(np.square(np.divide(bore, b4, out=b4), out=b4), out=b4)
        np.log(np.subtract(1, np.divide(dp, p, out=x), out=x), out=x)
        x /= uniform(rng, y, 1.27, 1.33)
        np.expm1(x, out=x)
        _affine(_polynomial((0.93, 0.256, 0.351), b4, y), x, 1)
        y *= np.square(bore, out=bore)
        y *= _normal(rng, x, 0.604 * np.pi / 4, 0.0015 * np.pi / 4)
        dp *= p
        dp *= _normal(rng, x, 0.0175, 3e-5)
        temp *= uniform(rng, x, 0.908 * 8.314462 / 2, 0.912 * 8.314462 / 2)
        temp *= np.subtract(1, b4, out=b4)
        y *= np.sqrt(np.divide(dp, temp, out=dp), out=dp)
        return y

    return draw


def wind(rng, n):
    arrays, row, turning = np.empty((3, n)), np.empty(n, np.intp), np.empty(n, bool)
    running = outcomes(rng, n, *t.RUNNING)

    def resample(values, out):
        row[:] = np.multiply(rng.random(out=out), len(values), out=out)
        return values.take(row, out=out, mode="wrap")

    def draw():
        v, x, y = arrays
        resample(h.RESIDUALS, v)
        v += resample(h.SPEEDS, x)
        v *= np.exp(_normal(rng, x, 0.14 * h.LOG_HEIGHTS, 0.03 * h.LOG_HEIGHTS), out=x)
        np.multiply(np.square(v, out=y), v, out=y)
        np.clip(_affine(y, 3 / (12**3 - 3**3), -3 * 3**3 / (12**3 - 3**3)), 0, 3, out=y)
        y *= np.less_equal(v, 25, out=turning)
        y *= h.PRICES.take(row, out=x, mode="wrap")
        y *= running()
        return y

    return draw


def treaty(rng, n):
    (z, x), (spread, spare) = np.empty((2, 5, n)), np.empty((2, n))
    members = [_tabled(pieces, n) for pieces in t.TREATY_PIECES]

    def draw():
        rng.random(out=z[: h.COPULA_DF // 2]).prod(axis=0, out=spread)
        np.multiply(np.log(spread, out=spread), -t.SPREAD * REACH**2, out=spread)
        np.matmul(REACH * t.CHOLESKY, rng.standard_normal(out=z), out=x)
        for member, score, value in zip(members, x, z, strict=True):
            np.sqrt(np.add(np.square(score, out=spare), spread, out=spare), out=spare)
            score *= np.divide(REACH, spare, out=spare)
            member(score, value)
        np.minimum(z[0], 50, out=z[0])
        storm, flood = np.subtract(1, z[3:], out=z[3:])
        y = _affine(np.multiply(storm, flood, out=storm), -200, 200 - 120)
        y += z[:3].sum(axis=0, out=spare)
        return np.clip(y, 0, 100, out=y)

    return draw


def drawdown(rng, n):
    arrays, student = np.empty((5, n)), _tabled(t.SHOCK_PIECES, n)

    def draw():
        x, z, variance, fall, worst = arrays
        variance[:], arrays[3:] = h.FIRST_VARIANCE, 0
        for _ in range(h.DAYS):
            student(rng.standard_normal(out=x), z)
            fall -= _affine(np.sqrt(variance, out=x), z, h.GAIN)
            np.maximum(worst, np.maximum(fall, 0, out=fall), out=worst)
            _affine(variance, _affine(np.square(z, out=z), h.ALPHA, h.BETA), h.OMEGA)
        return np.subtract(1, np.exp(np.negative(worst, out=x), out=x), out=x)

    return draw


def renewal(rng, n):
    room, y = np.empty((4, n)), np.empty(n)

    def draw():
        clock, total = np.zeros((2, n))
        while left := len(clock):
            x, cost = room[:2, :left]
            failed = np.flatnonzero(rng.standard_exponential(out=x) < t.HAZARD)
            life, outage = room[2:, : len(failed)]
            np.log(x.take(failed, out=life, mode="wrap"), out=life)
            np.exp(_affine(life, 1 / h.LIFE_SHAPE, np.log(h.LIFE_SCALE)), out=life)
            life += np.exp(_normal(rng, outage, -3.5, 0.6), out=outage)
            x[:], cost[:] = h.AGE, 2
            x[failed], cost[failed] = life, _affine(outage, 150, 8)
            clock += x
            cost *= np.exp(np.multiply(clock, -0.06, out=x), out=x)
            total += cost
            if (ended := clock >= h.HORIZON).any():
                going = np.flatnonzero(~ended)
                total.compress(ended, out=y[len(going) : left])
                clock, total = clock[going], total[going]
        return y

    return draw


def ways(name):
    return contenders(globals()[name], (2**12, 2**14, 2**16))
