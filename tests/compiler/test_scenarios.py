import pytest

from ppl.errors import ModelError

LOOP = "s[0] = 1; for t in 1..3 { step = 2; s[t] = s[t-1] + step }; estimate E[sum(s)]\n"


@pytest.mark.parametrize(
    ("model", "change", "base", "changed"),
    [
        ("a = 10; b = a + 1; estimate E[b]", "a = a * 2", 11, 21),
        ("a = 1; b = 2; estimate E[a + b]", "b = 10 * a; a = 3", 3, 33),
        ("a = 1; b = 2 * a; c = 5; d = c + 1; estimate E[b]", "a = d", 2, 12),
        ("f(x) = x; estimate E[f(3)]", "f(x) = 2 * f(x)", 3, 6),
        ("p = [1, 2, 3]; estimate E[sum(p)]", "p[2] = 10 * p[2] + p[1]", 6, 25),
        (LOOP, "s[0] = s[0] + 1", 16, 20),
        (LOOP, "step = t", 16, 14),
        (LOOP, "s[k] = 2 * s[k-1]", 16, 15),
        (LOOP, "s[t] = 2 * s[t]", 16, 59),
        (LOOP, "s[2] = 0", 16, 6),
        (LOOP, "for t in 1..3 { step = t; s[t] = s[t-1] * step }", 16, 10),
        (LOOP, "for k in 2..3 { step = k * step }", 16, 24),
        (LOOP, "for k in 1..1 { s[k] = 0 }; for k in 3..3 { s[k] = 10 * s[k] }", 16, 43),
        (
            "n = 2; for i in 1..n { a[i] = i }; estimate E[sum(a)]",
            "n = 3; for i in 1..3 { a[i] = 5 }",
            3,
            15,
        ),
        ("n = 2; for i in 1..n { a[i] = i }; estimate E[sum(a)]", "n = 4", 3, 10),
        ("(x, y) ~ Dirichlet([1, 1]); estimate E[x - x + 1 + 0 * y]", "y = 5", 1, 1),
    ],
)
def test_a_scenario_replaces_definitions_wherever_it_stands(values, model, change, base, changed):
    scenario = f"scenario other {{ {change} }}\n"
    assert values(scenario + model) == values(f"{model}\n{scenario}") == [[base], [changed]]


def test_settings_apply_to_the_base_and_under_each_scenario(values):
    text = "a = 1; v = [1]; estimate E[a + sum(v)]; scenario twice { a = 2 * a }"
    assert values(text, settings={"a": "a + 4", "v": [10, 20]}) == [[35], [40]]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"stok": 1}, "did you mean `stock`"),
        ({"stock": "1; seed 2"}, "one definition"),
        ({"stock": "2 +"}, "unfinished"),
        ({"stock": object()}, "cannot be set"),
    ],
)
def test_bad_settings(build, settings, words):
    with pytest.raises(ModelError, match=words):
        build("stock = 1", settings=settings)


def test_a_replaced_draw_keeps_its_stream(build):
    text = """x ~ Normal(0, 1); for i in 1..3 { z ~ Normal(0, 1); a[i] ~ Normal(z, 1) }
        scenario s { x ~ Exponential(1); z ~ Uniform(0, 1); a[j] ~ Laplace(z, j) }"""
    base, other = build(text).scenarios
    assert {v.stream for v in base.variables} == {v.stream for v in other.variables}
    assert [v.law.family.name for v in other.variables] == ["Exponential", "Uniform", "Laplace"]


def test_streams_are_distinct_and_survive_unrelated_statements(build):
    loops = [f"for i in 1..3 {{ z ~ Normal(0, 1); {name}[i] = z }}\n" for name in "ab"]
    whole = build("".join(loops) + "z ~ Normal(0, 1)").scenarios[0].variables
    assert [v.name for v in whole] == ["z#2", "z#3", "z"]
    assert len({v.stream for v in whole}) == 3
    assert build(loops[1]).scenarios[0].variables[0].stream == whole[1].stream


def test_a_fixed_variable_loses_its_proposal(build):
    text = "x ~ Normal(0, 1); estimate E[x] importance(x ~ Normal(1, 1)); scenario s { x = 2 }"
    assert [len(s.queries[0].methods[0].proposals) for s in build(text).scenarios] == [1, 0]
