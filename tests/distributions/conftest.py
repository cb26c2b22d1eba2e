import numpy as np
import pytest

from ppl.backend import evaluate
from ppl.distributions import FAMILIES, density_law, scipy_family
from ppl.graph.lanes import SAMPLE
from ppl.graph.node import Table, as_node
from ppl.graph.point import Point


def _varying(*values):
    return Table(np.array(values, float))[SAMPLE]


def _density(formula, low, high, logarithm=False):
    return density_law(formula, low, high, logarithm=logarithm, text="f")


@pytest.fixture
def law():
    """Makes a law from Python text. `R(x)` is x as a node, which the law must take to vary."""
    names = {**vars(np), **FAMILIES, "R": _varying, "density": _density, "scipy": scipy_family}
    return lambda text, **more: eval(text, names | more)


@pytest.fixture
def tails():
    """Rising points, given the smaller tails of the lower half."""

    def points(small):
        small = np.sort(small)
        u = np.concatenate([small, 1 - small[::-1]])
        return Point(u, u[::-1].copy())

    return points


@pytest.fixture
def drawn():
    """The quantile as a kernel would compute it: traced, so through tables and masked loops."""

    def quantile(law, point):
        traced = law.quantile(Point(_varying(*point.u), _varying(*point.v)))
        return evaluate([as_node(traced)], count=len(point.u))[0]

    return quantile


@pytest.fixture
def assert_inverts():
    """Checks that, give or take a few doubles, each x is where the tails cross their point."""

    def check(x, point, cdf, sf, tolerance=1e-10):
        slack = np.maximum(8 * np.spacing(abs(x)), 1e-305)
        assert (np.diff(x) >= -slack[1:]).all()
        for at, give, u, v in zip(x, slack, point.u, point.v, strict=True):
            before, after = float(at - give), float(at + give)
            if u < v:
                assert cdf(before) <= u * (1 + tolerance), (u, at)
                assert cdf(after) >= u * (1 - tolerance), (u, at)
            else:
                assert sf(before) >= v * (1 - tolerance), (v, at)
                assert sf(after) <= v * (1 + tolerance), (v, at)

    return check
