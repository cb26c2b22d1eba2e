import numpy as np
import pytest
from ppl_plugins.importance.exploration.margins import Reader

from ppl.plugin import as_node, parameter

MODEL = """
a ~ Normal(0, 1); b ~ Normal(0, 1); c ~ Normal(0, 1); n ~ Poisson(2)
s[0] = 0; top[0] = -inf; hit[0] = 0
for i in 1..30 {
  z[i] ~ Normal(0, 1); s[i] = s[i-1] + z[i]
  top[i] = max(top[i-1], s[i]); hit[i] = hit[i-1] or z[i] > 2
}
"""


@pytest.mark.parametrize(
    ("event", "ways"),
    [
        ("a + b > 1", 1),
        ("n > 2", 1),
        ("n >= 2", 1),
        ("n == 3", 1),
        ("n != 2", 2),
        ("a > 1 or b < -1 or c > 2", 3),
        ("not (a < 1 and b < 1)", 2),
        ("(a > 1 or b > 1) and (c > 0 or n > 3)", 4),
        ("min(1 - a, 20 * (1 - b)) < 0", 2),
        ("max(1 - a, 1 - b) < 0", 1),
        ("-2 * max(a, b, c) < -1", 3),
        ("exp(abs(a * b)) > 2", 2),
        ("(a + b)^2 > 2", 2),
        ("(if a > 1 then -1 else 1 - b) < 0", 2),
        ("(a > 0) + (b > 0) + (c > 0) >= 2", 8),
        ("a > 0 and log(a) > -1", 1),
        ("max(z) > 2", 30),
        ("max(abs(z[i]) for i in 1..30) > 2", 60),
        ("min(z) > -2", 1),
        ("min(s[1..30]) < -4", 30),
        ("last(top) > 4", 30),
        ("last(hit)", 30),
        ("sum(z[i] > 2 for i in 1..30) >= 2", 30),
    ],
)
def test_an_event_holds_just_where_its_margin_and_one_of_its_ways_do(problem_of, event, ways):
    problem = problem_of(f"{MODEL}\nestimate P[{event}]")
    (truth,) = problem.statistics[0].values
    read = Reader().event(truth)
    assert read.count == ways
    function = problem.space.function([truth, read.whole, as_node(read.margin(parameter("way")))])
    z = np.random.default_rng(1).standard_normal((problem.space.dimension, 2048))
    rows = np.array([function(z, {"way": float(way)}) for way in range(ways)])
    holds = rows[0, 0] == 1
    assert 0 < holds.sum() < len(holds)
    assert np.array_equal(rows[0, 1] <= 0, holds)
    assert np.array_equal((rows[:, 2] <= 0).any(axis=0), holds)


def test_a_deep_formula_with_countless_ways_is_read_in_part(problem_of):
    lines = [f"x{k} ~ Normal(0, 1); w{k} = max(w{k - 1} + x{k} - 1, 0)" for k in range(1, 400)]
    problem = problem_of("\n".join(["w0 = 0", *lines, "estimate P[w399 > 9]"]))
    assert 1 < Reader().event(problem.statistics[0].values[0]).count < 1000
