"""Sample counts, stopping, interruption and repeatability."""

import dataclasses
import math
import tracemalloc

import pytest
from scipy import stats

import ppl
from ppl.estimation.intervals.uncertain import Level

Z = "z ~ Normal(0, 1); w ~ Gamma(2, 1);"


@pytest.mark.parametrize("freedom", [1, 5, 19, 20, 31, 200, 10**6])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.99, 0.999999])
def test_students_quantile(freedom, confidence):
    exact = stats.t(freedom).isf((1 - confidence) / 2)
    assert Level(confidence, freedom).t == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize(
    "query",
    [
        "estimate E[z * w] plain samples 3000001",
        "estimate Var[z + w] antithetic within 0.3%",
        "estimate CVaR[z + w, 0.99] within 0.2%",
        "estimate Median[z + w] lhs samples 1e6",
        "estimate P[z + w > 30] within 2%",
        "describe z * w samples 1e6",
        "sensitivity z * w within 0.01",
    ],
)
def test_digits_do_not_depend_on_threads(answer, query):
    first, *others = (
        dataclasses.replace(answer(Z + query, threads=threads), seconds=0) for threads in (1, 2, 5)
    )
    assert others == [first, first]
    assert dataclasses.replace(answer(Z + query, seed=2), seconds=0) != first


def test_a_new_variable_leaves_the_others_draws_alone(answer):
    query = "estimate E[z * w] plain samples 1e4"
    assert answer(f"v ~ Uniform(0, 1); {Z} {query}").value == answer(Z + query).value


@pytest.mark.parametrize(
    ("method", "asked", "run"),
    [("plain", 1001, 1001), ("antithetic", 1001, 1002), ("sobol", 1000, 1024)],
)
def test_the_final_run_has_the_samples_asked_for(answer, method, asked, run):
    result = answer(f"{Z} estimate P[z > 0.3] {method} samples {asked}")
    assert result.history[-1][0] == run
    assert result.value * run == pytest.approx(round(result.value * run))


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("tolerance", [0.01, 0.002])
def test_stopping_does_not_overshoot(answer, seed, tolerance):
    result = answer(f"{Z} estimate E[z] plain within {tolerance}", seed)
    assert result.high - result.value <= tolerance
    assert result.samples < 2 * (1.96 / tolerance) ** 2


def test_a_quantile_beyond_the_pilot_is_found(answer, near):
    result = answer("x ~ LogNormal(0, 4); estimate Quantile[x, 0.99999] sobol within 10%")
    assert result.status == "ok"
    assert near(result, math.exp(4 * stats.norm.isf(1e-5)))


def test_an_atom_is_exact(answer):
    result = answer("n ~ Poisson(100); estimate Quantile[n, 0.9]")
    assert result.low == result.value == result.high == stats.poisson(100).ppf(0.9)


def test_a_control_that_explains_more_gains_more(answer, near):
    query = "u ~ Uniform(0, 1); estimate E[exp(u)] samples 1e5 control(u, mean=0.5)"
    one, two = answer(query), answer(f"{query} control(u^2, mean=1/3)")
    assert near(one, math.e - 1)
    assert near(two, math.e - 1)
    assert one.gain == pytest.approx(61.4, rel=0.03)
    assert two.gain > 50 * one.gain


def test_a_paired_difference_is_tighter_than_either_side(near):
    model = f"k = 1; {Z} scenario more {{ k = 1.01 }}; estimate E[k * w] samples 1e5"
    base, more = ppl.compile(model).run(seed=1)
    assert near(more.difference, 0.02)
    assert more.difference.high - more.difference.low < 0.02 * (base.high - base.low)


@pytest.mark.parametrize(
    ("base", "other"), [("= 5", "~ Binomial(5, 1)"), ("~ Binomial(5, 1)", "= 5")]
)
def test_a_scenario_keeps_its_numbers_when_a_count_turns_random_or_fixed(base, other):
    model = f"n {base}; for i in 1..n {{ x[i] ~ Normal(0, 1) }}; scenario other {{ n {other} }}"
    first, second = ppl.compile(f"{model}; estimate E[sum(x)] plain samples 1e4").run(seed=1)
    assert first.value == pytest.approx(second.value, abs=1e-9)


def test_describe_leaves_out_moments_that_do_not_exist(answer, near):
    cauchy = answer("c ~ Cauchy(0, 1); describe c samples 1e5")
    assert (cauchy.status, cauchy.mean, cauchy.sd) == ("ok", None, None)
    assert near(cauchy.percentiles["75"], 1)
    pareto = answer("p ~ Pareto(1, 1.5); describe p samples 1e5")
    assert (pareto.mean.low, pareto.sd) == (None, None)


def test_describe_counts(answer):
    result = answer("n ~ Poisson(3); describe n samples 1e6")
    bars = dict(zip(result.histogram.values, result.histogram.probabilities, strict=True))
    assert bars[2] == pytest.approx(stats.poisson(3).pmf(2), abs=1e-3)
    assert (result.shortest["from"].value, result.shortest["to"].value) == (0, 6)
    assert (result.symmetric["from"].value, result.symmetric["to"].value) == (0, 7)


def test_sensitivity_groups_arrays_and_coupled_sets(answer, near):
    result = answer(
        "for i in 1..4 { a[i] ~ Normal(0, 1) }; x ~ Normal(0, 1); y ~ Normal(0, 1)\n"
        "couple x, y with GaussianCopula(0.5); b ~ Bernoulli(0.5)\n"
        "sensitivity sum(a) + x + y + 2 * b within 0.01"
    )
    assert list(result.total) == ["a", "x, y", "b"]
    for name, share in zip(result.total, (4 / 8, 3 / 8, 1 / 8), strict=True):
        assert near(result.first[name], share)
        assert near(result.total[name], share)
    # With mid-ranks, a fair coin's correlation is √3 times (its chance to win a pair, less 1/2).
    assert near(result.rank["b"], math.sqrt(3) * (stats.norm.cdf(2 / math.sqrt(14)) - 0.5))


def test_an_interrupt_keeps_what_is_known(near):
    calls = iter(range(10**6))

    def progress(label, share):
        if next(calls) == 3:
            raise KeyboardInterrupt

    model = ppl.compile(f"{Z} estimate E[z] plain samples 1e11; describe w")
    started, unstarted = model.run(seed=1, progress=progress)
    assert (started.status, unstarted.status) == ("not-converged", "not-converged")
    assert near(started, 0)
    assert (unstarted.samples, unstarted.mean) == (0, None)


def test_memory_is_flat(answer):
    def peak(samples):
        tracemalloc.start()
        answer(f"{Z} estimate Quantile[z, 0.9] plain samples {samples}", threads=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1e4)
    assert peak(5e7) < peak(5e5) + 2**21  # one more tally; a byte a sample would be 50 MB


def test_a_reliability_near_one_gets_digits_by_default(answer, near):
    result = answer("life ~ Exponential(1e-5); estimate P[life > 10]")
    assert result.high - result.low < 2e-5
    assert near(result, math.exp(-1e-4))


def test_a_scenario_may_leave_nothing_to_rank():
    text = "x ~ Normal(0, 1); scenario fixed { x = 2 }; sensitivity x within 0.05"
    results = ppl.compile(text).run(seed=1)
    assert [(result.status, list(result.total)) for result in results] == [
        ("ok", ["x"]),
        ("ok", []),
    ]
    assert "fixed" in str(results)
