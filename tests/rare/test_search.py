"""The search as a whole. Its answers on hard problems are tested by tests/cases/rare*."""

import dataclasses

import numpy as np
import pytest
from ppl_plugins.importance import ppl_method
from ppl_plugins.importance.exploration.explorer import Explorer
from scipy import stats

import ppl
from ppl.plugin import Decline

ZY = "z ~ Normal(0, 1); y ~ Normal(0, 1)\n"
HIDDEN = ZY + "estimate P[min(5 - z, 20 * (4.7 - y)) < 0] within 1%"
sf = stats.norm.sf


def run(text, seed=1, **options):
    return ppl.compile(text, **options).run(seed=seed)[0]


def is_near(result, truth):
    """Within 2.5 half-widths: one false alarm in a million."""
    return result.status == "ok" and abs(result.value - truth) < 1.25 * (result.high - result.low)


@pytest.mark.parametrize(
    "query",
    [
        "estimate E[z]",
        "estimate E[exp(z)]",
        "estimate P[z > 1]",
        "estimate P[z > 2.5] within 5%",
        "estimate P[z < 6]",
        "estimate Quantile[z, 0.99] within 1%",
        "estimate P[z^2 < -1]",
        "estimate E[exp(z^2 / 3)]",
        "describe z",
    ],
)
def test_it_declines_without_a_search_where_that_would_not_pay(problem_of, monkeypatch, query):
    monkeypatch.delattr(Explorer, "explore")
    assert isinstance(ppl_method(problem_of(ZY + query), None), Decline)


@pytest.mark.parametrize("event", ["z > 50", "z == 1", "sin(z + y) - sin(z + y + 0.1) > 0.2"])
def test_an_event_that_is_not_found_has_no_hits(event):
    result = run(f"{ZY}estimate P[{event}] importance samples 1e4")
    assert (result.status, result.value) == ("no-hits", 0)
    assert any("no proposal was used" in note for note in result.notes)


def test_regions_have_their_shares_and_likeliest_points():
    first, second = run(HIDDEN).regions
    assert first.share == pytest.approx(sf(4.7) / (sf(4.7) + sf(5)), abs=0.05)
    assert first.share + second.share == pytest.approx(1)
    assert first.point == pytest.approx({"z": 0, "y": 4.7}, abs=0.05)
    assert second.point == pytest.approx({"z": 5, "y": 0}, abs=0.05)


def test_a_region_shows_the_elements_that_stand_out_by_their_own_indices():
    text = "for i in 0..19 { x[i] ~ Exponential(1) }; estimate P[x[3] + sum(x) / 99 > 20] within 5%"
    (region,) = run(text).regions
    assert list(region.point) == ["x[3]"]


def test_a_seed_repeats_the_search_on_any_number_of_threads():
    one, two = (ppl.compile(HIDDEN).run(seed=3, threads=threads)[0] for threads in (1, 2))
    assert dataclasses.replace(one, seconds=0) == dataclasses.replace(two, seconds=0)


def test_intervals_cover():
    """Fewer than 22 of 30 at 95% happens once in 100,000."""
    results = [run(HIDDEN, seed) for seed in range(30)]
    assert all(result.status == "ok" for result in results)
    assert sum(result.low <= sf(5) + sf(4.7) <= result.high for result in results) >= 22


def test_a_function_that_fails_far_out_does_not_end_the_search():
    def beam(x):
        if (abs(x) > 11).any():
            raise ValueError("out of range")
        return x

    result = run(ZY + "estimate P[abs(beam(z)) > 5] within 1%", functions={"beam": beam})
    assert is_near(result, 2 * sf(5))


def test_an_opaque_function_hides_no_region_that_is_wide():
    def margin(a, b, c):
        return np.minimum(5 - a, 20 * (4.7 - (b + c) / 2**0.5))

    text = ZY + "x ~ Normal(0, 1); estimate P[margin(x, y, z) < 0] within 1%"
    assert is_near(run(text, functions={"margin": margin}), sf(5) + sf(4.7))


def test_a_constant_with_a_jackpot_that_many_inputs_set_off_is_searched():
    text = "for i in 1..10 { z[i] ~ Normal(0, 1) }\nestimate E[1 + 1e9 * (sum(z) > 18)] within 1%"
    assert is_near(run(text), 1 + 1e9 * sf(18 / 10**0.5))


def test_an_undefined_value_is_an_error_only_if_it_weighs_on_the_answer():
    assert is_near(run(ZY + "estimate P[sqrt(9 - z) < 2] within 1%"), sf(5))
    with pytest.raises(ppl.ModelError, match="undefined"):
        run(ZY + "estimate P[sqrt(5.5 - z) < 0.5] within 1%")


def blinded(monkeypatch, explorations):
    """Makes the first few explorations lose all that they find where y is large."""
    explore, calls = Explorer.explore, iter(range(99))

    def partly(self):
        findings = explore(self)
        if next(calls) < explorations:
            findings.normals = [n for n in findings.normals if n.mean[1] < 1]
        return findings

    monkeypatch.setattr(Explorer, "explore", partly)


def test_the_audit_restores_a_region_that_the_first_search_lost(monkeypatch):
    blinded(monkeypatch, 1)
    assert is_near(run(HIDDEN), sf(5) + sf(4.7))


def test_a_region_that_only_the_last_audit_finds_is_flagged(monkeypatch):
    blinded(monkeypatch, 1)
    monkeypatch.setattr("ppl_plugins.importance.search._ATTEMPTS", 1)
    result = run(ZY + "estimate P[min(7 - z, 20 * (6.7 - y)) < 0] within 1% samples 1e6")
    assert result.status == "bad-weights"
    assert "second search" in result.notes[0]


def test_draws_that_the_search_cannot_steer_are_flagged():
    text = "x ~ density 1 / (1 + x^2) on [0, inf] via rejection(proposal=Cauchy(0, 1))"
    result = run(f"{ZY}{text}\nestimate P[z > 6.5 or x > 1e9] importance samples 1e5")
    assert result.status == "bad-weights"
    assert "cannot steer" in result.notes[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_an_event_that_hangs_on_retries_is_answered_or_flagged(seed):
    text = "x ~ Gamma(2, 1) via marsaglia_tsang; estimate P[x < 1e-4] importance confidence 99.9%"
    (result,) = ppl.compile(text).run(seed=seed)
    assert result.status != "ok" or result.low < stats.gamma(2).cdf(1e-4) < result.high
