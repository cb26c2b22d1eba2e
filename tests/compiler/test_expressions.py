import math

import numpy as np
import pytest

from ppl.errors import ModelError
from ppl.graph.walk import order

# `one` is 1 in every sample, but the compiler cannot know that.
ONE = "roll ~ Normal(0, 1); one = roll - roll + 1\n"
FORMULAS = {
    "-2^2 + 2^3^2 * X": 508,
    "10 - 4 * X - 3 + 12 / 2 / 3": 5,
    "(0 < X <= 1) + (0 < X < 1) + (X != 2) + (X >= 1) + (X > 1) + (X == 1)": 4,
    "(X and 5) + (0 or X) + (not X) + (X - 1 and 1)": 2,
    "if X > 2 then 10 else if X > 0 then 20 else 30": 20,
    "round(2.5 * X) + round(-2.5 * X) + floor(-X / 2) + ceil(X / 2) + sign(-3 * X)": -1,
    "mod(-X, 3) + clamp(7 * X, 0, 5) + abs(-X)": 8,
    "LOG(E * X) + ln(X) + log2(8 * X) + log10(100 * X) + Sqrt(4 * X)": 8,
    "gamma(5 * X) + lgamma(X) + erf(X) + erfc(X)": 25,
    "atan2(X, X) + asin(X) + acos(X) + atan(X) - π": 0,
    "min(3, X, 2) + max(X, 4) + sum(X, 2) + mean(X, 3) + prod(2, 3 * X)": 16,
    "cdf(Exponential(2), X) + pdf(Exp(2), X) / 2": 1,
    "quantile(Uniform(0, 4 * X), X / 4) + quantile(Uniform(2, 3), X)": 4,
    "if X > 0 then 1 else log(-X)": 1,
    "(X < 0 and log(-X) > 0) + (X > 0 or log(-X) > 0)": 1,
    "[[1, 2], [3, 4]][X + 1][X] + [5, 6 * X][2 * X] + sum([[1, 2], [3, X]][2 * X])": 13,
}


@pytest.mark.parametrize("x", ["1", "one"])
@pytest.mark.parametrize(("formula", "expected"), FORMULAS.items())
def test_formulas_agree_as_constants_and_as_samples(values, formula, expected, x):
    text = f"{ONE}y = {formula.replace('X', x)}; estimate E[y]"
    assert values(text) == pytest.approx([expected], abs=1e-14)


@pytest.mark.parametrize(
    "formula",
    [
        "U > 0",
        "not U",
        "U or 1",
        "1 and U",
        "if U then 1 else 1",
        "U^0",
        "1^U",
        "max(U, 1)",
        "0 * U",
        "sign(U)",
        "cdf(Normal(0, 1), U)",
        "[1, 2][U]",
        "sum(1 for i in 1..U)",
        "sort([U, 1])[1]",
        "len([1, 2][1..U])",
        "clamp(1, U, 2)",
    ],
)
def test_an_undefined_value_is_never_dropped(values, formula):
    assert math.isnan(values(f"{ONE}estimate E[{formula.replace('U', 'log(-one)')}]")[0])
    with pytest.raises(ModelError, match="log"):
        values(f"estimate E[{formula.replace('U', 'log(-1)')}]")


def test_an_undefined_constant_is_harmless_on_the_side_not_taken(values):
    assert values(f"{ONE}b = 0; r = b / b; estimate E[if b * one > 0 then r else 7]") == [7]


def test_an_undefined_node_is_placed_where_it_was_written(build):
    graph = build("for i in 1..30 { x ~ Normal(0, 1); a[i] = 1 + log(x) }\nestimate E[a[7]]")
    nodes = order(graph.scenarios[0].queries[0].statistics[0].values)
    assert [graph.sites[node.id][0].text for node in nodes if node.op == "log"] == ["log(x)"]


def test_own_names_shadow_built_in_ones(values):
    text = "e = 2; mean = 3; gamma = 4; F = 5; E = 6; P = [7]; sqrt(x) = x\n"
    assert values(text + "estimate E[e * mean + gamma + F + E + P[1] + sqrt(9) + mean(1, 3)]") == [
        39
    ]


def test_a_family_is_found_in_any_case_and_behind_a_variable(build):
    (scenario,) = build("beta ~ beta(2, 3); g ~ gamma(2, 1); x ~ EXP(2)").scenarios
    assert [v.law.family.name for v in scenario.variables] == ["Beta", "Gamma", "Exponential"]


def test_functions_take_arrays_and_keep_the_names_of_their_time(values):
    text = "norm2(v) = sum(v[i]^2 for i in 1..len(v)); f(a, b) = e * 0 + a - b; g() = floor(e)\n"
    assert values(text + "e = 9; estimate E[norm2([3, 4]) + f(b=1, a=3) + g()]") == [29]


def test_constant_loops_and_data_become_constant_parameters(build):
    text = """
        r[0] = 1; for t in 1..10 { r[t] = 2 * r[t-1] }
        for k in 1..inf { h[k] = 1 / k } until sum(h) > 2
        spread = sqrt(mean((d[i] - mean(d))^2 for i in 1..len(d)))
        x ~ Normal(r[10] + len(h), spread); y ~ Discrete(r[1..3], h[1..3])
    """
    x, y = build(text, data={"d": [1, 5]}).scenarios[0].variables
    assert dict(x.law.parameters) == {"mean": 1028, "sd": 2}
    assert y.law.moments()[0] == pytest.approx((2 + 2 + 8 / 3) / (1 + 1 / 2 + 1 / 3))


def test_a_density_may_sum_over_data(build):
    text = "d = [1, 2, 6]; m ~ logdensity -sum((d[i] - m)^2 for i in 1..3) / 2 on [-inf, inf]"
    law = build(text).scenarios[0].variables[0].law
    assert law.moments() == pytest.approx((3, 3**-0.5), rel=1e-7)


def test_data_comes_from_files_and_from_python(values, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,4\n")
    text = 'm = data("m"); estimate E[sum(data("t.csv", "b")) + m[2][1] + sum(v) + k]'
    assert values(text, folder=tmp_path, data={"m": [[1, 2], [30, 4]], "v": [100], "k": 1}) == [137]


@pytest.mark.parametrize("bad", [[1, math.nan], ["a"], np.zeros((1, 1, 1)), np.ma.masked_all(2)])
def test_data_that_is_not_numbers_is_refused(build, bad):
    with pytest.raises(ModelError, match="the data `d"):
        build("y = 1", data={"d": bad})


def test_python_functions_get_elements_by_samples(build, rolled):
    functions = {"f": lambda a, scale: scale * (a[0] - a[2])}
    text = "for i in 1..3 { a[i] ~ Normal(0, 1) }; estimate Cov[f(a, scale=2), a[1] - a[3]]"
    (query,) = build(text, functions=functions).scenarios[0].queries
    called, written = rolled(query.statistics[0].values, 9)
    assert written.any()
    np.testing.assert_array_equal(called, 2 * written)


def test_python_functions_never_see_an_undefined_value(values):
    text = f"{ONE}estimate E[if one > 0 then 1 else f(log(-one))]"
    assert values(text, functions={"f": np.asarray_chkfinite}) == [1]


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda x: 1 / 0, "ZeroDivisionError"), (np.sum, "shape"), (lambda x: None, "real numbers")],
)
def test_a_python_fault_arrives_at_its_line(build, rolled, function, words):
    graph = build("x ~ Normal(0, 1)\nestimate E[f(x)]", functions={"f": function})
    with pytest.raises(ModelError, match=words) as caught:
        rolled(graph.scenarios[0].queries[0].statistics[0].values, 4)
    assert caught.value.span.line == 2
