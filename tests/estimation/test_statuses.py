"""What cannot be trusted says so, and what can be is not flagged."""

import math

import pytest
from scipy import stats

import ppl

U, Z = "u ~ Uniform(0, 1);", "z ~ Normal(0, 1);"
CLAIMS = "n ~ Poisson(0.2); for i in 1..n { c[i] ~ Pareto(1, 1.5) };"


@pytest.mark.parametrize(
    "model",
    [
        f"{U} estimate E[1 / u]",
        f"{U} estimate E[1 / (1 - u)]",
        f"{U} estimate E[1 / (u - 0.3)]",
        f"{U} estimate E[tan(3 * u)]",
        f"{CLAIMS} estimate E[sum(c)]",
        f"{CLAIMS} estimate CVaR[sum(c), 0.99]",
        "t ~ StudentT(3); estimate Var[t]",
        f"{Z} h ~ Bernoulli(0.01); s ~ Pareto(1, 1.8); estimate E[10 * z + h * s]",
        f"{Z} b ~ Bernoulli(1e-9); estimate E[z + 1e12 * b]",
        f"{Z} estimate E[exp(1000 * z)]",
        "for i in 1..60 { x[i] ~ Pareto(1, if i == 37 then 1.9 else 4) }; estimate E[sum(x)]",
        "y ~ density 1 / (1 + y^2) on [-inf, inf] via rejection(proposal=Cauchy(0, 2));"
        "estimate E[abs(y)^0.6]",
    ],
)
@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_heavy_tails_are_flagged(answer, model, method):
    result = answer(f"{model} {method} samples 1e5")
    assert (result.status, result.low, result.high) == ("heavy-tail", None, None)
    assert "truncate" in result.notes[0].lower()


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (f"{U} estimate E[log(1 - u)]", -1),
        (f"{U} estimate E[u^-0.3]", 1 / 0.7),
        ("t ~ StudentT(3); estimate E[t]", 0),
        ("x ~ Weibull(2, 1) truncated [0, 3]; estimate E[exp(x^2)]", 9 / -math.expm1(-9)),
        ("x ~ Pareto(1, 1) truncated [1, 1e5]; estimate E[x]", math.log(1e5) / (1 - 1e-5)),
        ("x ~ LogNormal(0, 2); estimate E[x]", math.exp(2)),
        ("for i in 1..100 { x[i] ~ Exponential(1) }; estimate E[min(x)]", 0.01),
        (
            "for i in 1..100 { z[i] ~ Normal(0, 1) }; estimate E[1 / sum(z[i]^2 for i in 1..100)]",
            1 / 98,
        ),
        (f"{Z} b ~ Bernoulli(1e-3); estimate E[z + 1e3 * b]", 1),
        (f"{Z} estimate E[z * 1e-200]", 0),
        (f"{Z} estimate SD[z * 1e200]", 1e200),
        (f"{CLAIMS} estimate Quantile[sum(c), 0.5]", 0),
    ],
)
@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_sound_models_are_not(answer, near, model, truth, method):
    result = answer(f"{model} {method} samples 1e5")
    assert result.status == "ok", result.notes
    assert near(result, truth)


@pytest.mark.parametrize(
    "query", ["P[z > 4] importance(z ~ Normal(8, 1))", "P[abs(z) > 4] importance(z ~ Normal(4, 1))"]
)
def test_a_proposal_that_misses_a_region_is_flagged(answer, query):
    assert answer(f"{Z} estimate {query} samples 1e4").status == "bad-weights"


def test_tiny_weights_keep_their_error(answer, near):
    result = answer(f"{Z} estimate P[z > 30] importance(z ~ Normal(30, 1)) samples 1e4")
    assert result.status == "ok"
    assert result.stderr > 0.01 * result.value
    assert near(result, stats.norm.sf(30))


@pytest.mark.parametrize(
    "query",
    [
        "E[z | z > 7]",
        "E[max(z - 6, 0)]",
        "Quantile[z, 1 - 1e-9]",
        "Median[z | z > 7]",
        "SD[z > 7]",
        "CVaR[z, 0.9999]",
    ],
)
def test_what_was_never_seen_is_no_hits(answer, query):
    assert answer(f"{Z} estimate {query} plain samples 1e4").status == "no-hits"


def test_no_hits_bounds_pass_through_formulas(answer):
    result = answer(f"{Z} estimate 1 - P[z > 7] plain samples 1e4")
    assert (result.status, result.value, result.high) == ("no-hits", 1, 1)
    assert 1 - result.low == pytest.approx(stats.beta(1, 10**4).ppf(0.975), rel=1e-3)


@pytest.mark.parametrize(
    ("query", "value"), [("P[u > 2]", 0), ("P[u < 2]", 1), ("E[0 * u]", 0), ("2 + 2", 4)]
)
def test_what_is_provable_is_exact(answer, query, value):
    result = answer(f"{U} estimate {query}")
    assert (result.status, result.value, result.low, result.high) == ("ok", value, value, value)


def test_an_event_that_always_happened_is_not_certain(answer):
    result = answer(f"{Z} estimate P[z < 7] plain samples 1e4")
    assert result.status == "ok"
    assert 0.9995 < result.low < 0.9998


def test_a_limit_short_of_the_tolerance(answer, near):
    result = answer(f"{Z} estimate E[z] plain within 1e-5 samples 1e4")
    assert result.status == "not-converged"
    assert near(result, 0)


def test_a_pole_inside_the_interval_has_none(answer):
    result = answer(f"{Z} estimate 1 / E[z] antithetic samples 1e4", seed=3)
    assert (result.status, result.low) == ("not-converged", None)


def test_a_far_undefined_value_is_a_note(answer):
    result = answer("x ~ Normal(10, 1); estimate E[log(x)] samples 1e4")
    assert result.status == "ok"
    assert "undefined" in result.notes[0]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("E[z] control(z^2, mean=2)", "control's mean"),
        ("E[z] sobol lhs", "already decides"),
        ("E[z] sobl", "did you mean `sobol`"),
        ("E[z] sobol(3)", "no arguments"),
        ("log(E[z] - 5)", "no finite value"),
        ("E[sqrt(z + 2) | z < 0]", r"sqrt\(-.*\) is undefined"),
        ("E[(z - z) / (z - z)]", "0 / 0 is undefined"),
        ("P[z > 0 and log(z - 1) > 0]", r"log\(-.*\) is undefined"),
    ],
)
def test_errors(answer, query, words):
    with pytest.raises(ppl.ModelError, match=words):
        answer(f"{Z} estimate {query} samples 1e4")


def test_an_undefined_value_in_a_loop_shows_its_pass(answer):
    model = "for t in 1..9 { z ~ Uniform(1, 2); s[t] = log(z - 2 * (t == 7)) }; estimate E[sum(s)]"
    with pytest.raises(ppl.ModelError, match=r"z = 1\.\d+ \(pass 7\)"):
        answer(model)


def test_a_samplers_own_check_is_shown(answer):
    model = "x ~ Uniform(0, u) via rejection(proposal=Uniform(0, 1), bound=2); estimate E[x]"
    with pytest.raises(ppl.ModelError, match=r"`x` could not be drawn.*bound"):
        answer(U + model)


def test_a_constant_that_could_jump_is_not_exact(answer):
    result = answer(f"{U} estimate E[1 + 1e6 * (abs(u - 0.3) < 5e-7)] plain samples 1e4")
    assert result.low <= 2 <= result.high


@pytest.mark.parametrize(
    ("model", "value"),
    [
        ("for i in 1..3 { x[i] ~ PERT(80, 80, 80) }; estimate E[sum(x)]", 240),
        (f"{Z} w ~ Normal(0, 1); couple z, w with GaussianCopula(1); estimate E[abs(z - w)]", 0),
    ],
)
def test_a_constant_that_cannot_is(answer, model, value):
    result = answer(model)
    assert (result.status, result.low, result.high) == ("ok", value, value)


def test_a_sure_thing_under_a_rare_condition(answer):
    result = answer(f"{Z} estimate P[z > 5 | z > 6] within 1%")
    assert (result.status, result.value) == ("ok", 1)
    assert 0.99 <= result.low < 1


@pytest.mark.parametrize("seed", range(1, 9))
def test_a_pole_is_heavy_tailed_even_if_a_proposal_was_sought(answer, seed):
    result = answer("x ~ Normal(3, 1); estimate E[1 / x] importance samples 1e6", seed)
    assert result.status == "heavy-tail"
