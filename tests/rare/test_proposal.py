"""A mixture with every kind of part, against its density written out with SciPy."""

import numpy as np
import pytest
from ppl_plugins.importance.proposal import normals, stepping, tracing
from ppl_plugins.importance.proposal.mixture import Mixture
from ppl_plugins.importance.proposal.normals import Normal
from ppl_plugins.importance.proposal.steps import Gates, Steps
from scipy import stats

from ppl.backend import Block, Program, load
from ppl.planner.registry import Registry
from ppl.plugin import Address, Context, independent

COUNT = 2**16
EDGES = np.array([[1.0, np.inf], [-1.0, 2.0], [np.inf, np.inf]])
PIECES = np.array([[0.6, 0.4, 0.0], [0.3, 0.4, 0.3], [1.0, 0.0, 0.0]])
SHIFT, SCALE = np.array([0.0, 0.5, 2.0]), np.array([1.0, 0.9, 1.5])
AXES = np.array([[0.6, 0.8, 0.0], [0.0, 0.0, 1.0]])


def ratios():
    nominal = np.diff(stats.norm.cdf(EDGES), prepend=0, append=1)
    return np.divide(PIECES, nominal, out=np.ones_like(PIECES), where=nominal > 0)


def mixture():
    gates = Gates(np.array([0, 1, 0]), np.ones(3), np.array([-np.inf, -np.inf, 1.0]))
    narrow = Normal(AXES, np.array([3.0, -1.0]), np.array([0.3, 2.0]), 0.9, np.zeros(3))
    components = [Normal.at(np.zeros(3)), Normal.at(np.array([0.0, -4.0, 0.0])), narrow]
    steps = Steps(SHIFT, SCALE, EDGES, ratios(), gates)
    return Mixture(components, steps, np.array([0.1, 0.2, 0.3, 0.4]))


def reference_weight(z):
    def rotated(sds, rest):
        cov = rest**2 * np.eye(3) + AXES.T @ np.diag(np.square(sds) - rest**2) @ AXES
        return stats.multivariate_normal([3.0, -1.0] @ AXES, cov).pdf(z.T)

    x = (z - SHIFT[:, None]) / SCALE[:, None]
    piece = (x[:, None] > EDGES[:, :, None]).sum(axis=1)
    each = stats.norm.pdf(x) / SCALE[:, None] * np.take_along_axis(ratios(), piece, axis=1)
    each[2] = np.where(z[0] > 1, each[2], stats.norm.pdf(z[2]))
    standard = stats.norm.pdf(z).prod(axis=0)
    density = 0.1 * standard + 0.2 * stats.multivariate_normal([0, -4, 0]).pdf(z.T)
    density += 0.3 * (0.7 * rotated([0.3, 2], 0.9) + 0.3 * rotated([1.3, 2], 1))
    return standard / (density + 0.4 * each.prod(axis=0))


def from_kernel():
    z, log_weight = tracing.warp(mixture(), Context(Registry(), independent, Address("warp")))
    program = Program(columns=(z(0), z(1), z(2), np.exp(log_weight)))
    columns = load(program).run(Block(0, COUNT, {"seed": 1}, keep=True)).columns
    return columns[:3], columns[3]


def from_numpy():
    z = mixture().draw(np.random.default_rng(1), COUNT)
    return z, mixture().densities(z)[1]


@pytest.mark.parametrize("draw", [from_kernel, from_numpy])
def test_weighted_draws_are_standard_normal(draw):
    """Eight checks at 4.9 standard errors: one false alarm in 100,000."""
    z, weight = draw()
    assert weight == pytest.approx(reference_weight(z), rel=1e-9)
    sf = stats.norm.sf
    for event, truth in [
        (z[0] > -np.inf, 1),
        (z[0] > 1, sf(1)),
        (z[1] < -4, sf(4)),
        (z[1] > 2.5, sf(2.5)),
        (z[2] > 2, sf(2)),
        ((z[0] > 1) & (z[2] > 3), sf(1) * sf(3)),
        ((z[0] < 1) & (z[2] < 0), sf(-1) / 2),
        (AXES[0] @ z > 3, sf(3)),
    ]:
        terms = weight * event
        assert abs(terms.mean() - truth) < 4.9 * terms.std() / COUNT**0.5


def test_a_normal_keeps_only_the_coordinates_that_stand_out():
    z = np.random.default_rng(1).standard_normal((200, 100))
    z[17] += 5
    fitted = normals.fit(z, np.full(100, 0.01), 100, np.zeros(200))
    assert np.flatnonzero(fitted.mean).tolist() == [17]
    assert fitted.rest == 1


def test_steps_are_shared_by_coordinates_that_no_point_shows_failing():
    rng = np.random.default_rng(1)
    z = rng.standard_normal((500, 300))
    z[rng.integers(500, size=300), np.arange(300)] = 5 + rng.exponential(0.2, 300)
    unknown = np.full(500, np.nan)
    steps = stepping.fit(z, np.full(300, 1 / 300), 300, [range(500)], unknown, Gates.none(500))
    best = np.log(1 / 500 / stats.norm.sf(5)) - 1  # of any product: the others must not fail too
    assert steps.log_ratio(5.2 * np.eye(500)) == pytest.approx(best, abs=0.5)
    assert steps.log_ratio(5.0 * np.eye(500)).min() > best - 3  # short of every point, yet covered


def test_a_piece_whose_probability_underflows_has_a_finite_ratio():
    x = np.append(np.linspace(-39.5, -38.5, 200), np.linspace(-2, 2, 200))[None]
    share, count = np.full(x.shape, 1 / 400), np.array([[400.0]])
    with np.errstate(all="ignore"):
        _, ratios, _ = stepping._stepped(x, share, count, [range(1)], np.array([-38.3]))
    assert np.isfinite(ratios).all()
