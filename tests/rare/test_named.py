"""Values are held to 4.9 standard errors: one false alarm in a million."""

import math

import pytest
from scipy import stats

import ppl

Z = "z ~ Normal(0, 1)\n"


def run(text):
    return ppl.compile(f"{text} samples 1e5").run(seed=1)[0]


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        (Z + "estimate P[z > 4] importance(z ~ Uniform(4, 10))", stats.norm.sf(4)),
        ("n ~ Poisson(2); estimate P[n > 15] importance(n ~ Poisson(16))", stats.poisson.sf(15, 2)),
        (
            "for i in 1..9 { z[i] ~ Normal(0, 1) }\n"
            "estimate P[sum(z) > 15] importance(z ~ Normal(1.6, 1))",
            stats.norm.sf(5),
        ),
        (
            Z + "x ~ Normal(z, 1); estimate P[x > 7] importance(z ~ Normal(3.5, 1), "
            "x ~ Normal(z + 3.5, 1))",
            stats.norm.sf(7 / math.sqrt(2)),
        ),
        # The proposal draws negative numbers, where the weight is zero and the root undefined.
        (
            "x ~ Exponential(1); estimate E[sqrt(x)] importance(x ~ Cauchy(1, 1))",
            math.gamma(1.5),
        ),
    ],
)
def test_a_sound_proposal_is_unbiased(text, truth):
    result = run(text)
    assert result.status == "ok"
    assert abs(result.value - truth) < 4.9 * result.stderr


@pytest.mark.parametrize(
    "text",
    [
        Z + "estimate P[z > 4] importance(z ~ Uniform(4.1, 10))",
        Z + "estimate P[z > 4] importance(z ~ Uniform(4, 4.7))",
        Z + "estimate P[abs(z) > 4] importance(z ~ Exponential(0.25))",
        Z + "estimate Quantile[z, 0.999] importance(z ~ Uniform(0, 3.5))",
        Z + "estimate E[z^2] importance(z ~ Mixture([Uniform(-9, 1), Uniform(2, 9)], [1, 1]))",
        "n ~ Poisson(2); estimate E[n] importance(n ~ Binomial(5, 0.5))",
    ],
)
def test_a_proposal_that_misses_what_matters_is_flagged(text):
    result = run(text)
    assert result.status == "bad-weights"
    assert any("never draws" in note for note in result.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (Z + "estimate E[z] importance(z ~ Poisson(1))", "`z` is continuous.*is discrete"),
        ("n ~ Poisson(1); estimate E[n] importance(n ~ Normal(1, 1))", "`n` is discrete"),
        (Z + "estimate E[z] importance(z ~ Normal(1, 1), z ~ Normal(2, 1))", "two proposals|twice"),
        (Z + "estimate E[z] importance(z ~ Mixture([Normal(0, 1), 0], [1, 1]))", "atoms"),
        (Z + "estimate E[z] importance(3)", "takes only proposals"),
        (
            Z + "y ~ Normal(0, 1); couple z, y with GaussianCopula(0.5)\n"
            "estimate E[z * y] importance(z ~ Normal(1, 1))",
            "`z` is coupled",
        ),
        ("w ~ Dirichlet([1, 1]); estimate E[w[1]] importance(w ~ Uniform(0, 1))", "joint"),
    ],
)
def test_a_proposal_that_has_no_weight_is_an_error(text, message):
    with pytest.raises(ppl.ModelError, match=message):
        run(text)
