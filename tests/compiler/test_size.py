"""Large models compile to graphs in proportion, and those past a limit are refused."""

import itertools

import numpy as np
import pytest

from ppl.compiler.arrays.sorting import _sorting_network
from ppl.compiler.limits import MAX_DEPTH, MAX_RUNS, MAX_SCENARIOS
from ppl.errors import ModelError
from ppl.graph.loops import ARRAY
from ppl.graph.walk import order

PATH = "s[0] = 1; for t in 1..N { z ~ Normal(0, 1); s[t] = s[t-1] * exp(z) }\n"


@pytest.fixture
def nodes(build):
    return lambda text: order(build(text).scenarios[0].queries[0].statistics[0].values)


def test_a_loop_is_not_unrolled(nodes):
    short, long = (nodes(f"N = {n}; {PATH}estimate E[mean(s[1..N])]") for n in (10, 10_000))
    assert len(short) == len(long)
    assert not any(node.op in ("where", "checked") for node in long)


@pytest.mark.parametrize("length", ["N = 1e6", "N ~ Poisson(9)"])
@pytest.mark.parametrize(
    "outcome",
    [
        "sum(s)",
        "max(s[2..N])",
        "last(s)",
        "s[5]",
        "sum((s[t] - mean(s))^2 for t in 1..N)",
        "max(max(s[0..t]) - s[t] for t in 1..N)",
        "sum(s[t] / s[t-1] for t in 1..len(s) - 1)",
        "mean(s[t]^2 for t in 100..N)",
        "max(s[t] - s[t-1] for t in 2..N - 3)",
    ],
)
def test_a_reduction_stores_no_array(nodes, length, outcome):
    assert all(node.dtype != ARRAY for node in nodes(f"{length}; {PATH}estimate E[{outcome}]"))


def test_layers_of_neighbouring_elements_do_not_multiply(nodes):
    text = "for i in 0..60 { a0[i] ~ Normal(0, 1) }\n" + "".join(
        f"for i in {k}..{60 - k} {{ a{k}[i] = a{k - 1}[i-1] + a{k - 1}[i+1] }}\n"
        for k in range(1, 30)
    )
    assert len(nodes(text + "estimate E[a29[30]]")) < 3000


def test_long_formulas_and_chains(values):
    terms = " + ".join(["x"] * 5000)
    ladder = "".join(f"if x < {-k} then {k} else " for k in range(1000))
    chain = "".join(f"y{k + 1} = y{k} + 1\n" for k in range(3000))
    text = f"x ~ Normal(0, 1); y0 = x\n{chain}estimate E[{terms} - 4999 * x - y3000 + {ladder} 1]"
    assert values(text) == [-2999]


def test_nesting_up_to_the_limit(values):
    depth = MAX_DEPTH - 5
    assert values(f"estimate E[{'sum(' * 60}1{' for i in 1..1)' * 60}]") == [1]
    assert values(f"estimate E[{'abs(' * depth}1{')' * depth}]") == [1]
    assert values(f"estimate E[{'(' * 5000}1{')' * 5000}]") == [1]


def doubling(levels):
    return "f0(x) = x + 1\n" + "".join(f"f{k + 1}(x) = f{k}(f{k}(x))\n" for k in range(levels))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y = " + "-" * 20_000 + "1", "levels deep"),
        ("y = " + "2^" * 20_000 + "1", "levels deep"),
        ("f(x) = " + "exp(" * 5000 + "x" + ")" * 5000 + "; y = f(1)", "levels deep"),
        (doubling(60), "operations"),
        (doubling(13) + "y = sum(" + "f13(1), " * 1000 + "1)", "operations"),
        ("a = 1\n" + "".join(f"scenario s{k} {{}}\n" for k in range(MAX_SCENARIOS + 1)), "at most"),
        ("".join(f"for i in {k}..{k} {{ a[i] = 1 }}\n" for k in range(MAX_RUNS + 1)), "one array"),
        ("for k in 1..1000 { estimate E[" + "k + " * 300 + "1] }", "operations"),
        ("y = sum(i for i in 1..1e18)", "passes"),
        ("a[1] = 1; for i in 2..1e300 { a[i] = 1 }", "passes"),
    ],
    ids=lambda text: text[:12],
)
def test_limits(build, text, words):
    with pytest.raises(ModelError, match=words):
        build(text)


def test_a_flood_of_errors_is_cut_short(build):
    with pytest.raises(ModelError) as caught:
        build("".join(f"y{k} = nothing\n" for k in range(5000)))
    assert len(caught.value.others) == 19


@pytest.mark.parametrize("size", range(17))
def test_the_sorting_network_sorts_all_zeros_and_ones(size):
    columns = np.array(list(itertools.product((0, 1), repeat=size))).T
    np.testing.assert_array_equal(
        np.reshape(_sorting_network(list(columns)), columns.shape), np.sort(columns, axis=0)
    )
