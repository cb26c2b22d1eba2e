import math

import numpy as np
import pytest

import ppl
from ppl.graph.bounds import bounds

INPUTS = "u ~ Uniform(-1, 2); x ~ Exponential(1); z ~ Normal(0, 1)"


def compiled(expression):
    model = ppl.compile(f"{INPUTS}; y = {expression}")
    return model, bounds(model.graph.scenarios[0].names["y"].nodes[0])


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("2 * u + 1", (-1, 5)),
        ("z^2", (0, math.inf)),
        ("exp(-x)", (0, 1)),
        ("1 / u", (-math.inf, math.inf)),
        ("x < 0 or u > 2", (0, 0)),
        ("if u < 3 then sin(z) else z", (-1, 1)),
    ],
)
def test_known_bounds(expression, expected):
    assert compiled(expression)[1] == expected


@pytest.mark.parametrize("seed", range(40))
def test_samples_keep_to_the_bounds(seed):
    rng = np.random.default_rng(seed)
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} / (1 + abs({}))", "min({}, {})", "{} < {}"]
    forms += ["{} and {}", "{} or not {}", "if {} > 0 then {} else 1", "abs({})^0.3 - tanh({})"]

    def expression(depth):
        if not depth:
            return str(rng.choice(["u", "x", "z", "0.5", "(-2)"]))
        return "(" + rng.choice(forms).format(expression(depth - 1), expression(depth - 1)) + ")"

    model, (low, high) = compiled(f"{expression(3)} + 0 * u")
    y = model.sample(2000, ["y"], seed=seed)["y"]
    assert low - 1e-12 <= y.min()
    assert y.max() <= high + 1e-12
