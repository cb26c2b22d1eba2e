import pytest

from ppl.backend import evaluate


@pytest.fixture
def queries(build):
    return lambda text: build("x ~ Normal(0, 1); y ~ Normal(0, 1)\n" + text).scenarios[0].queries


def test_labels(queries):
    text = """estimate E[x ^ 2] plain; estimate m = E[x]; describe x | y > 0; estimate "a b" = SD[x]
        for t in 2..3 { estimate p[10 * t] = P[x > t]; estimate P[x < t] }
        for i in 1..2 { for j in i..2 { estimate c[i][j] = E[i * x + j] } }"""
    assert [(query.label, query.curve) for query in queries(text)] == [
        *((label, None) for label in ("E[x ^ 2]", "m", "x | y > 0", "a b")),
        *((label, "p") for label in ("p[20]", "p[30]")),
        *((label, "P[x < t]") for label in ("P[x < t][2]", "P[x < t][3]")),
        *((label, "c") for label in ("c[1][1]", "c[1][2]", "c[2][2]")),
    ]


def test_statistics_combine_and_are_shared(queries):
    (query,) = queries("estimate E[x] / e(x) + sum(P[y > k] for k in 1..2) - median[x | y > 0]")
    assert [s.kind for s in query.statistics] == ["E", "P", "P", "Quantile"]
    arguments = {f"statistic {k}": value for k, value in enumerate([3, 10, 100, 1000])}
    assert evaluate([query.formula], arguments)[0] == [1 + 110 - 1000]


def test_levels_and_tails(queries):
    found = queries(
        """estimate CVaR[x, 5%, tail="lower"]; estimate CVaR(x, 0.9 | y > 0)
        levels = [0.1, 0.2]; for i in 1..2 { p = levels[i]; estimate q[i] = Quantile[x, p] }"""
    )
    assert [(q.statistics[0].level, q.statistics[0].lower_tail) for q in found] == [
        (0.05, True),
        (0.9, False),
        (0.1, False),
        (0.2, False),
    ]


def test_options(queries):
    a, b = queries(
        """n = 1000; estimate E[x] within 1% Sobol samples 2 * n confidence 99% control(y, mean=1/4)
        estimate E[x] within 0.01"""
    )
    assert (a.within, a.relative, a.samples, a.confidence) == (0.01, True, 2000, 0.99)
    assert (b.within, b.relative, b.samples, b.confidence) == (0.01, False, None, 0.95)
    assert [method.name for method in a.methods] == ["sobol", "control"]
    assert a.methods[1].kwargs == {"mean": 0.25}
    assert a.methods[1].args[0].op == "draw"


@pytest.mark.parametrize(("written", "name"), [("x", "x"), ("a", "a"), ("a[i]", "a"), ("z", "z")])
def test_a_proposal_names_a_variable_an_array_or_a_local(queries, written, name):
    loop = "for i in 1..3 { z ~ Normal(0, 1); a[i] ~ Normal(z, 1) }\n"
    (query,) = queries(f"{loop}estimate E[x + sum(a)] importance({written} ~ Normal(1, 2))")
    ((variable, law),) = query.methods[0].proposals
    assert (variable.name, law.parameters["sd"]) == (name, 2)
