"""Run after `pip install .`. Each estimate must be within 5 standard errors, or about 1 in 1e6."""

import pytest

import ppl
import ppl.testing


def estimate(model):
    return ppl.compile(model).run(seed=1)["answer"]


@pytest.mark.parametrize("name", ["ziggurat", "kumaraswamy"])
def test_conforms(name):
    ppl.testing.assert_conforms(name)


@pytest.mark.parametrize(("via", "sampler"), [("via ziggurat", "ziggurat"), ("", "inverse")])
def test_ziggurat_runs_only_when_asked_for(via, sampler):
    result = estimate(f"x ~ Normal(3, 2) {via}; estimate answer = E[x^2] plain samples 1e5")
    assert result.samplers["x"]["name"] == sampler
    assert abs(result.value - 13) < 5 * result.stderr


@pytest.mark.parametrize(
    ("model", "exact"),
    [
        ("x ~ Kumaraswamy(2, 3); estimate answer = E[x] sobol", 16 / 35),
        ("x ~ Kumaraswamy(2, 3) truncated [0.6, 1]; estimate answer = P[x > 0.8]", (9 / 16) ** 3),
        (
            """x ~ Kumaraswamy(2, 1); y ~ Normal(0, 1); couple x, y with GaussianCopula(0.5)
            estimate answer = P[x^2 > 0.5 and y > 0]""",
            1 / 3,
        ),
    ],
)
def test_kumaraswamy_works_like_a_built_in_family(model, exact):
    result = estimate(f"{model} samples 1e5")
    assert abs(result.value - exact) < 5 * result.stderr + 1e-6
