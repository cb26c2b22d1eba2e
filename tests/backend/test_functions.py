"""The vector functions against mpmath. docs/kernel.md states these bounds.

Set PPL_FUZZ to a number of points per range for a longer run, and use `-s` to see the errors.
"""

import os

import mpmath as mp
import numpy as np
import pytest
import scipy.special

from ppl.graph.lanes import given
from ppl.graph.node import apply

POINTS = int(os.environ.get("PPL_FUZZ", "150"))
RNG = np.random.default_rng(1)
EDGES = [0.0, 5e-324, 1e-310, 2.0**-1022, 1e-200, 0.5, 1.0, 2.0, 3.0, 708.5, 709.78, 709.79, 710.4]
EDGES += [745.1, 745.2, 1e22, 1.7976931348623157e308, np.inf, np.nan]
EDGES = np.array(EDGES + [-x for x in EDGES])


def even(low, high):
    return RNG.uniform(low, high, POINTS)


def spread(low, high):
    return np.exp(even(np.log(low), np.log(high)))


def signed(x):
    return x * RNG.choice([-1, 1], len(x))


def ndtri(p):
    start = scipy.special.ndtri(float(p))
    return start - (mp.ncdf(start) - p) / mp.npdf(start)  # One Newton step doubles the digits.


def erfcx(x):
    return mp.erfc(x) * mp.exp(x * x) if x < 1e10 else 1 / (x * mp.sqrt(mp.pi))


GROWTH = [even(-1, 1), even(-40, 40), even(-745, 709.7), signed(spread(1e-320, 1))]
POSITIVE = [even(0.5, 2), spread(5e-324, 1e308), 1 + signed(spread(1e-16, 0.1)), even(0, 20)]
ANGLES = [even(-7, 7), even(-1e6, 1e6), signed(spread(1e-320, 1e300))]
ANGLES += [np.rint(spread(1, 6e5)) * (np.pi / 2)]
SINES = [even(-1, 1), signed(spread(1e-320, 1)), signed(1 - spread(1e-16, 1))]
HYPERBOLIC = [even(-1, 1), even(-25, 25), even(-710.4, 710.4), signed(spread(1e-320, 1))]

# name: the exact function, the greatest error in ulps, ranges of arguments
UNARY = {
    "exp": (mp.exp, 1.5, GROWTH),
    "expm1": (mp.expm1, 2.5, GROWTH),
    "log": (mp.log, 1.5, POSITIVE),
    "log2": (lambda x: mp.log(x, 2), 2.5, POSITIVE),
    "log10": (mp.log10, 2.5, POSITIVE),
    "log1p": (mp.log1p, 1.5, [even(-1, 2), spread(1e-320, 1e308), -spread(1e-320, 1)]),
    "sin": (mp.sin, 2.5, ANGLES),
    "cos": (mp.cos, 2.5, ANGLES),
    "tan": (mp.tan, 4, ANGLES),
    "arcsin": (mp.asin, 4, SINES),
    "arccos": (mp.acos, 4, SINES),
    "arctan": (mp.atan, 2.5, [even(-2, 2), signed(spread(1e-320, 1e308))]),
    "sinh": (mp.sinh, 3, HYPERBOLIC),
    "cosh": (mp.cosh, 2, HYPERBOLIC),
    "tanh": (mp.tanh, 3.5, HYPERBOLIC),
    "erf": (mp.erf, 4, [even(-1, 1), even(-7, 7), signed(spread(1e-320, 1))]),
    "erfc": (mp.erfc, 7, [even(-1, 1), even(-7, 27.3)]),
    "erfcx": (erfcx, 7, [even(-1, 1), even(-26, 30), spread(1, 1e300)]),
    "ndtr": (mp.ncdf, 7, [even(-1, 1), even(-9, 9), even(-38.6, -9)]),
    "ndtri": (
        ndtri,
        4.5,
        [even(0, 1), spread(1e-12, 0.5), spread(5e-324, 1e-9), 1 - spread(1e-15, 0.5)],
    ),
    "gammaln": (mp.loggamma, 8, [*POSITIVE[::2], spread(5e-324, 1e305), even(0, 20)]),
}


@pytest.fixture(params=["host", "x86-64"], autouse=True)
def native(request, use):
    use(request.param)


@pytest.fixture
def compute(columns):
    def run(name, *args):
        rows = [given(k) if np.ndim(arg) else arg for k, arg in enumerate(args)]
        matrix = np.array(np.broadcast_arrays(*args))
        return columns(apply(name, *rows), count=matrix.shape[1], given=matrix)[0]

    return run


def worst_error(got, exact, *args):
    with mp.workdps(45):
        values = [exact(*map(mp.mpf, point)) for point in zip(*args, strict=True)]
        assert np.all(np.isfinite(got))
        return max(
            float(abs(mp.mpf(y) - value) / np.spacing(abs(float(value))))
            for y, value in zip(got, values, strict=True)
        )


def assert_same_edges(got, expected):
    np.testing.assert_allclose(got, expected, rtol=1e-14, atol=5e-324)
    np.testing.assert_array_equal(
        np.signbit(got[expected == 0]), np.signbit(expected[expected == 0])
    )


@pytest.mark.parametrize("name", UNARY)
def test_error_in_ulps(compute, name):
    exact, bound, ranges = UNARY[name]
    x = RNG.permutation(np.concatenate(ranges))
    error = worst_error(compute(name, x), exact, x)
    print(name, error)
    assert error <= bound


@pytest.mark.parametrize("name", UNARY)
def test_edge_values(compute, name):
    x = EDGES[~(EDGES < 2.0**-1022) | (EDGES == 0)] if name == "gammaln" else EDGES
    assert_same_edges(compute(name, x), apply(name, x))


@pytest.mark.parametrize("y", [-2.9, -0.37, 1 / 3, 1e-5, 1.7, 2.99])
def test_power_with_a_small_constant_exponent(compute, y):
    x = np.concatenate([even(0, 2), spread(1e-100, 1e100)])
    error = worst_error(compute("power", x, y), lambda x: x**y, x)
    print("modest power", y, error)
    assert error <= 4
    assert_same_edges(compute("power", EDGES, y), apply("power", EDGES, y))


def test_arctan2(compute):
    y, x = (signed(np.concatenate([even(0, 1), spread(1e-150, 1e150)])) for _ in "yx")
    assert worst_error(compute("arctan2", y, x), mp.atan2, y, x) <= 2.5


def test_power(compute):
    x = np.concatenate(POSITIVE)
    x = x[x != 1]
    y = np.concatenate([RNG.uniform(-700, 700, len(x)) / np.log(x), even(-9, 9)])
    x = np.concatenate([x, even(0, 10)])
    error = worst_error(compute("power", x, y), mp.power, x, y)
    print("power", error)
    assert error <= 3


@pytest.mark.parametrize("name", ["power", "remainder", "arctan2"])
def test_edge_pairs(compute, name):
    x, y = (grid.ravel() for grid in np.meshgrid(EDGES, EDGES))
    assert_same_edges(compute(name, x, y), apply(name, x, y))


def test_remainder_is_exact(compute):
    y = signed(np.concatenate([spread(1e-5, 1e5), spread(1e-320, 1e290), np.full(POINTS, 0.1)]))
    x = y * signed(np.concatenate([spread(1e-20, 1e12), even(0, 99), np.rint(even(0, 1e8))]))
    np.testing.assert_array_equal(compute("remainder", x, y), x % y)


def test_round_answers_are_exact(compute):
    whole = np.arange(-22.0, 23)
    tens = np.array([float(f"1e{k:.0f}") for k in whole])
    np.testing.assert_array_equal(compute("log10", tens), whole)
    np.testing.assert_array_equal(compute("log2", 2**whole), whole)
    np.testing.assert_array_equal(compute("power", 2.0, whole), 2**whole)
    x, y = (grid.ravel() for grid in np.meshgrid(np.arange(1, 21), np.arange(12)))
    np.testing.assert_array_equal(compute("power", x, y), x**y)
    for name, x, y in ("exp", 0, 1), ("cos", 0, 1), ("sin", np.pi / 2, 1), ("gammaln", 2, 0):
        assert compute(name, [x]) == y
