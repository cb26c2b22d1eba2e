"""Copulas and vectors against closed forms. Each comparison raises a false alarm 1 time in 1e7."""

import ast

import mpmath
import numpy as np
import pytest
from ppl_plugins import copula
from scipy import stats

import ppl
from ppl.graph.lanes import SAMPLE
from ppl.plugin import ModelError, Point, astype

ALARM = 1e-7


def random(value):
    """A node that the planner cannot see to be constant."""
    return np.minimum(astype(SAMPLE, "float64"), 0) + value


def assert_share(hits, probability):
    assert stats.binomtest(int(hits.sum()), hits.size, float(probability)).pvalue > ALARM


def assert_correlation(z, rho):
    """The mean product of two standard normals is rho, with variance 1 + rho^2."""
    error = (z @ z.T / z.shape[1] - rho) / np.sqrt((1 + rho**2) / z.shape[1])
    assert abs(error).max() < stats.norm.isf(ALARM / rho.size)


@pytest.fixture
def couple(registry, draw):
    def run(name, size, *args, count=100_000, **kwargs):
        law = registry.families[f"{name}Copula"].bind(args, kwargs, size)
        return Point.unpack(draw(law, "copula", count))

    return run


def clayton(theta, u):
    return max(sum(x**-theta for x in u) - len(u) + 1, 0) ** (-1 / theta)


def gumbel(theta, u):
    return mpmath.exp(-(sum((-mpmath.log(x)) ** theta for x in u) ** (1 / theta)))


def frank(theta, u):
    product = mpmath.fprod(mpmath.expm1(-theta * x) for x in u)
    return -mpmath.log1p(product / mpmath.expm1(-theta) ** (len(u) - 1)) / theta


ARCHIMEDEAN = [
    *((clayton, *case) for case in [(2, 2), (2, -0.7), (2, -1), (3, -0.5), (30, 1), (30, -0.03)]),
    *((clayton, *case) for case in [(3, 1e-12), (3, 5000)]),
    *((gumbel, *case) for case in [(2, 2), (3, 1), (30, 1.5), (3, 5000)]),
    *((frank, *case) for case in [(2, -4), (2, -2000), (3, 1e-12), (30, 5), (3, 2000)]),
]


@pytest.mark.parametrize(("cdf", "size", "theta"), ARCHIMEDEAN)
def test_archimedean_copulas_have_their_distribution_functions(couple, cdf, size, theta):
    u = couple(cdf.__name__.title(), size, theta, count=40_000).u
    rng = np.random.default_rng(1)
    corners = [rng.random(size) ** (1 / size) for _ in range(5)]
    corners += [np.full(size, 0.02), np.full(size, 0.98), np.r_[np.ones(size - 1), 0.3]]
    for corner in corners:
        with mpmath.workdps(1000 if cdf is frank and size < 4 else 50):
            exact = cdf(mpmath.mpf(theta), [mpmath.mpf(x) for x in corner])
        assert_share((u <= corner[:, None]).all(axis=0), exact)


@pytest.mark.parametrize("name", ["Gaussian", "Student", "Clayton", "Gumbel", "Frank"])
@pytest.mark.parametrize("given", [float, random])
def test_kendall_sets_the_rank_correlation(couple, name, given):
    extra = {"df": given(3.0)} if name == "Student" else {}
    u = couple(name, 2, kendall=given(0.4), **extra).u
    concordant = (u[0, ::2] < u[0, 1::2]) == (u[1, ::2] < u[1, 1::2])
    assert_share(concordant, (1 + 0.4) / 2)


@pytest.mark.parametrize("tau", [1e-9, 0.0019, 0.0021, 0.3, 0.8, 0.999, -0.5])
def test_franks_theta_has_the_kendall_asked_for(registry, tau):
    theta = registry.families["FrankCopula"].bind([], {"kendall": tau}, 2).parameters["theta"]
    with mpmath.workdps(50):
        theta = mpmath.mpf(float(theta))
        area = mpmath.quad(lambda t: t / mpmath.expm1(t), [0, theta / 100, theta])
        assert float(1 - 4 / theta + 4 * area / theta**2) == pytest.approx(tau, rel=1e-8)


def exchangeable(size, rho):
    return rho + (1 - rho) * np.eye(size)


@pytest.mark.parametrize(
    ("size", "rho"), [(2, -1), (2, 1), (3, -0.5), (5, 0.3), (40, 0.3), (40, -1 / 39), (40, 1)]
)
@pytest.mark.parametrize("given", [float, random])
def test_one_correlation_serves_all_pairs(couple, size, rho, given):
    z = couple("Gaussian", size, given(rho), count=20_000).z
    assert_correlation(z, exchangeable(size, rho))


@pytest.mark.parametrize(("size", "rank"), [(4, 4), (4, 2), (30, 30), (30, 3)])
def test_a_matrix_may_be_singular(couple, size, rank):
    rho = np.corrcoef(np.random.default_rng(2).normal(size=(size, rank + 1)))
    z = couple("Gaussian", size, rho, count=20_000).z
    assert_correlation(z, rho)
    assert np.linalg.matrix_rank(z, tol=1e-6) == rank


def test_a_matrix_may_have_random_entries(couple):
    def matrix(r):
        return [[1.0, 1.0, r], [1.0, 1.0, r], [r, r, 1.0]]

    assert_correlation(couple("Gaussian", 3, matrix(random(0.6))).z, np.array(matrix(0.6)))
    impossible = [[1.0, 1.0, random(0.6)], [1.0, 1.0, 0.0], [random(0.6), 0.0, 1.0]]
    assert np.isnan(couple("Gaussian", 3, impossible, count=32).u[2]).all()


@pytest.mark.parametrize("df", [0.01, 4, 200])
def test_student_extremes_come_together(couple, df):
    u = couple("Student", 2, 0.0, df).u
    # With rho = 0 the pair is circular, and its squared radius over 2 is F(2, df).
    t = stats.t.ppf(np.clip(u, 0.05, 0.95), df)
    radius = stats.t.ppf(0.94, df)
    assert_share(np.hypot(*t) > radius, (1 + radius**2 / df) ** (-df / 2))


@pytest.mark.parametrize("df", [0.01, 1, 2.5, 30, 1e4])
def test_student_tail_keeps_its_digits(df):
    t = np.array([1e-9, 0.3, 1, 3, 8, 30] + ([1e3, 1e9] if df < 50 else []))
    with mpmath.workdps(40):
        rest = [df / (df + mpmath.mpf(x) ** 2) for x in t]
        exact = [float(mpmath.betainc(df / 2, 0.5, 0, x, regularized=True) / 2) for x in rest]
    assert copula._student_tail(df, np.log(t * t / df)) == pytest.approx(exact, rel=1e-12, abs=0)


def test_an_impossible_matrix_names_those_at_odds_and_the_nearest(registry):
    rho = np.eye(5)
    rho[np.ix_([0, 2, 3], [0, 2, 3])] = [[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]]
    gaussian = registry.families["GaussianCopula"]
    with pytest.raises(ModelError, match="definite: a, c and d cannot") as caught:
        gaussian.bind([rho], {}, 5, list("abcde"))
    nearest = np.array(ast.literal_eval(caught.value.hint.partition("\n")[2]))
    assert nearest == pytest.approx(np.where(abs(rho) == 0.9, rho / 1.8, rho), abs=1e-4)
    assert gaussian.bind([nearest], {}, 5).size == 5


@pytest.mark.parametrize(
    ("name", "size", "args", "kwargs", "message"),
    [
        ("GaussianCopula", 3, [-0.6], {}, "at least -0.5 .* semi-definite"),
        ("GaussianCopula", 2, [1.2], {}, "between -1 and 1"),
        ("GaussianCopula", 2, [0.2], {"kendall": 0.1}, "only one of"),
        ("GaussianCopula", 2, [], {}, "needs `rho` or `kendall`"),
        ("GaussianCopula", 1, [0.2], {}, "two or more"),
        ("GaussianCopula", 3, [np.eye(2)], {}, "3 by 3"),
        ("GaussianCopula", 2, [np.array([1, 0.5])], {}, "2 by 2"),
        ("GaussianCopula", 2, [np.array([[1, 0.5], [0.4, 1]])], {}, "symmetric"),
        ("GaussianCopula", 2, [np.eye(2) / 2], {}, r"\[1\]\[1\] must be 1"),
        ("StudentCopula", 2, [0.2], {}, "needs `df`"),
        ("StudentCopula", 2, [], {"spearman": 0.2, "df": 3.0}, "no parameter `spearman`"),
        ("ClaytonCopula", 3, [-0.6], {}, "at least -0.5"),
        ("GumbelCopula", 2, [], {"kendall": -0.1}, "at least 0"),
        ("FrankCopula", 3, [-1.0], {}, "at least 0"),
        ("FrankCopula", 2, ["text"], {}, "must be a number"),
        ("MultiNormal", None, [np.zeros(2), np.array([[1, 3], [3, 4.0]])], {}, "definite"),
        ("MultiNormal", None, [np.zeros(2), np.array([[0, 1], [1, 4.0]])], {}, "definite"),
        ("MultiNormal", None, [0.0, np.eye(2)], {}, "must be a list"),
        ("Dirichlet", None, [np.array([1, 0.0])], {}, "positive"),
    ],
)
def test_bad_arguments_are_refused(registry, name, size, args, kwargs, message):
    with pytest.raises(ModelError, match=message):
        registry.families[name].bind(args, kwargs, size)


@pytest.mark.parametrize("given", [float, random])
def test_multinormal_keeps_scales_far_apart(registry, draw, given):
    mean, sd = np.array([1e12, 0, 5]), np.array([1e9, 1e-9, 0])
    cov = [[given(1e18), given(-0.7), 0.0], [given(-0.7), 1e-18, 0.0], [0.0, 0.0, 0.0]]
    x = draw(registry.families["MultiNormal"]([given(m) for m in mean], cov), "multivariate")
    assert_correlation((x[:2] - mean[:2, None]) / sd[:2, None], exchangeable(2, -0.7))
    assert (x[2] == 5).all()


@pytest.mark.parametrize("alpha", [[2, 0.5, 3], [1e-4, 3e-4], [0.7] * 20, np.arange(1, 21) / 4])
@pytest.mark.parametrize("given", [float, random])
def test_dirichlet_sums_are_beta(registry, draw, alpha, given):
    x = draw(registry.families["Dirichlet"]([given(a) for a in alpha]), "multivariate", 30_000)
    assert x.sum(axis=0) == pytest.approx(1, abs=1e-14)
    for count in {1, len(alpha) - 1}:
        beta = stats.beta(sum(alpha[:count]), sum(alpha[count:]))
        for edge in 0.02, 0.3, 0.9:
            assert_share(x[:count].sum(axis=0) <= edge, beta.cdf(edge))


@pytest.mark.parametrize(
    "copula",
    [
        "GaussianCopula(0.5)",
        "StudentCopula(0.5, 2)",
        "StudentCopula(-0.3, 40)",
        "ClaytonCopula(0.05)",
        "ClaytonCopula(30)",
        "GumbelCopula(1.01)",
        "GumbelCopula(8)",
        "FrankCopula(-3)",
        "FrankCopula(20)",
    ],
)
def test_tables_give_the_formulas_point_to_ten_digits(monkeypatch, copula):
    text = f"x ~ Uniform(0, 1); y ~ Exponential(1); couple x, y with {copula}"

    def tails():
        drawn = ppl.compile(text).sample(200_000, seed=1)
        return np.array([drawn["x"], 1 - drawn["x"], -np.expm1(-drawn["y"]), np.exp(-drawn["y"])])

    quick = tails()
    monkeypatch.setattr("ppl.distributions.numerics.scores._fitted", lambda z: None)
    monkeypatch.setattr("ppl.distributions.numerics.table.InversionTable.has_scores", False)
    exact = tails()
    assert not np.array_equal(quick, exact)
    np.testing.assert_allclose(quick, exact, 2e-10, 4e-16)


@pytest.mark.parametrize("theta", [0.005, 0.995, 4])
def test_a_nearby_clayton_scenario_shares_its_random_numbers(theta):
    model = ppl.compile(f"""
        theta = {theta}; a ~ Normal(0, 1); b ~ Normal(0, 1); couple a, b with ClaytonCopula(theta)
    """)
    base, other = (model.sample(999, seed=1, set={"theta": x}) for x in (theta, theta + 0.01))
    assert np.corrcoef(base["b"], other["b"])[0, 1] > 0.98
