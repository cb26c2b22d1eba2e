import dataclasses
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import ppl

MODEL = """
shift = 1
x ~ Normal(shift, 2)
s[0] = x
for t in 1..3 { z ~ Uniform(0, 1); s[t] = s[t-1] + z }
y = 2 * x
scenario up { shift = shift + 1 }
estimate m = E[x] plain samples 1e4
"""


@pytest.fixture(scope="module")
def model():
    return ppl.compile(MODEL)


def test_results_by_label_scenario_and_position(model):
    results = model.run(seed=1)
    assert results["m"] is results[0] and results["m", "up"] is results[1]
    assert results["m", "up"].difference.value == pytest.approx(1)
    assert len(results) == 2 and "m" in results and "x" not in results and results.ok
    with pytest.raises(KeyError, match="did you mean `m`"):
        results["M"]
    with pytest.raises(KeyError, match="scenarios are"):
        results["m", "down"]


def test_attributes_are_the_fields_of_the_json(model):
    results = model.run(seed=1)
    document = json.loads(results.to_json())
    assert (document["format"], document["seed"]) == (1, 1)
    assert set(document["results"][0]) == {f.name for f in dataclasses.fields(results[0])}
    assert document["results"][0]["value"] == results["m"].value
    assert document["versions"]["ppl"] == ppl.__version__
    assert {"name", "package", "version"} <= set(results["m"].samplers["x"])


def test_set_lasts_for_one_run(model):
    base = model.run(seed=1)["m"].value
    assert model.run(seed=1, set={"shift": 11})["m"].value == pytest.approx(base + 10)
    assert model.run(seed=1, set={"shift": "2^3"})["m"].value == pytest.approx(base + 7)
    assert model.run(seed=1)["m"].value == base


def test_seed_comes_from_the_call_then_the_model_then_chance(model):
    seeded = ppl.compile(MODEL + "seed 0")
    assert (seeded.run().seed, seeded.run(seed=5).seed) == (0, 5)
    first, second = model.run(), model.run()
    assert first.seed != second.seed
    assert model.run(seed=first.seed)["m"].value == first["m"].value


@pytest.mark.parametrize(
    "call", [{"seed": -1}, {"seed": 1.5}, {"seed": "1"}, {"samples": 0}, {"threads": 0}]
)
def test_wrong_arguments(model, call):
    with pytest.raises(ValueError, match=f"{next(iter(call))} must be a whole number"):
        model.run(**call)


def test_sample_gives_every_random_name(model):
    draws = model.sample(1e4, seed=1)
    assert {name: a.shape for name, a in draws.items()} == {
        "x": (10_000,),
        "s": (10_000, 4),
        "y": (10_000,),
    }
    assert (draws["y"] == 2 * draws["x"]).all() and (draws["s"][:, 0] == draws["x"]).all()
    assert stats.kstest(draws["x"], stats.norm(1, 2).cdf).pvalue > 1e-6


def test_sample_does_not_depend_on_its_size_threads_or_company(model):
    whole = model.sample(200_001, seed=1, threads=2)
    part = model.sample(7, ["s[2]", "shift"], seed=1, threads=1)
    assert (part["s[2]"] == whole["s"][:7, 2]).all() and (part["shift"] == 1).all()
    columns, chunks = model.stream(200_001, "y", seed=1)
    assert columns == ["y"] and (np.concatenate(list(chunks), axis=1)[0] == whole["y"]).all()
    assert model.sample(0, seed=1)["x"].shape == (0,)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("shfit", "did you mean `shift`"),
        ("s[4]", "0 to 3"),
        ("x[1]", "not an array"),
        ("z", "loops"),
    ],
)
def test_sample_of_what_is_not_there(model, name, message):
    with pytest.raises(ppl.ModelError, match=message):
        model.sample(1, [name])


def test_data_and_functions():
    model = ppl.compile(
        "c ~ Empirical(claims)\nestimate m = E[twice(c)] within 1%",
        data={"claims": [1, 2, 6]},
        functions={"twice": lambda c: np.asarray(c) * 2},
    )
    assert model.run(seed=1)["m"].value == pytest.approx(6, rel=0.025)


def test_exception_in_a_function_arrives_with_the_line():
    def simulator(_):
        raise RuntimeError("mesh failed")

    with pytest.raises(ppl.ModelError, match=r":2:\d+: error: .*mesh failed") as caught:
        ppl.compile("x ~ Normal(0, 1)\nestimate E[f(x)]", functions={"f": simulator}).run(seed=1)
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_data_paths_start_at_the_model_file(tmp_path, monkeypatch):
    (tmp_path / "d.csv").write_text("a\n1\n3")
    (tmp_path / "m.mc").write_text('\ufeffk = 1\r\nestimate t = E[k * sum(data("d.csv", "a"))]')
    monkeypatch.chdir(tmp_path)
    model = ppl.load("m.mc")
    monkeypatch.chdir(tmp_path.parent)
    assert model.run(set={"k": 2})["t"].value == 8


def test_slow_libraries_stay_off_the_usual_path():
    script = """
import sys, ppl
assert "numpy" not in sys.modules
model = ppl.compile("x ~ Weibull(2,1) truncated [0,3]; estimate E[exp(x^2)] antithetic")
print(model.run(samples=1e6))
slow = {"scipy.stats", "scipy.optimize", "matplotlib", "pyarrow", "openpyxl", "distributed"}
assert not slow & set(sys.modules), slow & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_results_pickle_and_display():
    model = ppl.compile("x ~ Normal(0, 1); describe y = f(x)", functions={"f": lambda x: 2 * x})
    results = model.run(seed=1, samples=1e4)
    copy = pickle.loads(pickle.dumps(results))
    assert copy.to_dict() == results.to_dict() and "<svg" in copy.to_html()
    assert "median" in copy["y"]._repr_html_()
    assert copy["y"].percentiles[50] is copy["y"].percentiles["50"]
    with pytest.raises(KeyError, match=r"there are 1, 2\.5"):
        copy["y"].percentiles[0.5]


def test_a_conditional_probability_says_so():
    model = ppl.compile("a ~ Exp(1); b ~ Exp(1); estimate p = P[(a<1) | (b<1)] samples 1e3")
    assert "a<1" in model.run(seed=1)["p"].notes[0].partition("given")[0]


def test_names_from_python_are_blamed_for_their_own_faults():
    with pytest.raises(ppl.ModelError, match="already defined, by `data=`"):
        ppl.compile("k = 1", data={"k": 5})
    with pytest.raises(ppl.ModelError, match="is int, not a function"):
        ppl.compile("y = f(1)", functions={"f": 3})
