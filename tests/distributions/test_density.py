"""Densities as users write them: unnormalised, lumpy, singular, or wrong."""

import numpy as np
import pytest
from scipy import stats

from ppl.errors import ModelError
from ppl.graph.point import Point


@pytest.mark.parametrize(
    ("formula", "low", "high", "x", "beyond"),
    [
        ("exp(-x*x/2) + exp(-(x - 30)**2/2)", "-inf", "inf", 15, 0.5),
        ("exp(-x*x/2) + 1000 * exp(-(x - 1e6)**2 * 1e6/2)", "-inf", "inf", 1e5, 0.5),
        ("exp(-x*x/2) + 1e-40 * exp(-(x + 7e4)**2/2)", "-inf", "inf", -7e4, 1),
        ("1/(1 + x*x) + 1e-6/((x - 50)**2 + 1e-12)", "-inf", "inf", 0, 0.75 - 1e-8 / np.pi),
        ("exp(-(x - 3e-19)**2 / 2e-40)", "-inf", "inf", 3e-19, 0.5),
        ("exp(-((x - 3e100) / 1e96)**2)", "0", "inf", 3e100, 0.5),
        ("1e-3 + where(abs(x - 0.7001) < 5e-7, 1e3, 0)", "0", "1", 0.5, 0.75),
        ("maximum(0, 1 - abs(x - 2))", "-50", "50", 2.5, 0.125),
        ("floor(x)", "0", "4", 3, 0.5),
        ("abs(x - 0.36)**-0.5", "0", "1", 0.36, 0.8 / 1.4),
        ("1 / sqrt(9 - x*x)", "-3", "3", 1.5, 1 / 3),
        ("x**-0.999", "0", "1", 1e-100, 1 - 10**-0.1),
        ("x**-1.01", "1", "inf", 1e100, 0.1),
        ("x**3 / expm1(x)", "0", "inf", 0, 1),
        ("exp(x) / (1 + exp(x))**2", "-inf", "inf", 2, 1 / (1 + np.exp(2))),
        ("1 - cos(x)", "0", "2*pi", np.pi / 2, 0.75 + 0.5 / np.pi),
        ("1.0", "2", "6", 3, 0.75),
    ],
)
def test_mass_beyond_a_point(formula, low, high, x, beyond, law):
    made = law(f"density(lambda x: {formula}, {low}, {high})")
    assert made.sf(x) == pytest.approx(beyond, rel=1e-8)


def test_a_faint_far_mode_is_kept(law):
    made = law("density(lambda x: exp(-x*x/2) + 1e-40 * exp(-(x - 7e4)**2/2), -inf, inf)")
    assert made.sf(100) == pytest.approx(1e-40, rel=1e-9, abs=0)
    assert made.quantile(Point(1.0, 0.5e-40)) == pytest.approx(7e4, abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "low", "high", "words"),
    [
        ("x", "-1", "1", "negative"),
        ("exp(-x*x) - 2 * exp(-(x - 1.234)**2 * 1e8)", "-inf", "inf", "negative"),
        ("sqrt(x)", "-1", "1", "undefined"),
        ("0 * x", "0", "1", "zero everywhere"),
        ("1 / x", "0", "1", "near 0"),
        ("1 / x", "1", "inf", "towards inf"),
        ("1 / (x * log(x))", "2", "inf", "towards inf"),
        ("1 / (9 - x*x)", "-3", "3", "near -3"),
        ("1 / (x - 0.3)**2", "0", "1", "near 0.3"),
        ("exp(x)", "0", "inf", "towards inf"),
        ("exp(x*x)", "0", "inf", "not integrate"),
        ("exp(-x)", "-inf", "inf", "towards -inf"),
        ("1.0", "0", "inf", "towards inf"),
        ("1 + sin(x)", "0", "inf", "towards inf"),
        ("exp(-x*x) + 1e-200", "-inf", "inf", "not integrate"),
        ("1.0", "2", "2", "empty"),
    ],
)
def test_errors(formula, low, high, words, law):
    with pytest.raises(ModelError, match=words):
        law(f"density(lambda x: {formula}, {low}, {high})")


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("exp(-(x - R(100, 100, -3))**2 / 2), -inf, inf", stats.norm([100, 100, -3])),
        ("x**R(1.7, 0, 30) * (1 - x)**2, 0, 1", stats.beta([2.7, 1, 31], 3)),
        ("exp(-x), 0, R(3, 1e-3, 50)", stats.truncexpon([3, 1e-3, 50])),
    ],
)
def test_a_density_may_vary_by_sample(text, reference, law, drawn):
    u = np.array([1e-8, 0.4, 0.99])
    # One table for each R(...), however often the formula is traced.
    nodes, make = {}, law("R")
    made = law(f"density(lambda x: {text})", R=lambda *v: nodes.setdefault(v, make(*v)))
    assert made.operands
    assert drawn(made, Point(u, 1 - u)) == pytest.approx(reference.ppf(u), rel=1e-8)
