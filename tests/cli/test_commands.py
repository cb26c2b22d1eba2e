import io
import json
import os
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

import ppl
from ppl.cli import execute
from ppl.cli.progress import Progress

MODEL = "k = 1; x ~ Normal(k, 1); y = exp(30 * x); estimate m = E[x] plain samples 1e4"


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.mc").write_text(MODEL)

    def run(*words):
        try:
            status = execute(words)
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def test_model_from_a_file_from_text_or_from_standard_input(call, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MODEL.encode())))
    runs = [call("run", *m, "--json", "--seed", "3") for m in (["m.mc"], ["-e", MODEL], ["-"])]
    assert {(status, err) for status, _, err in runs} == {(0, "")}
    assert len({json.loads(out)["results"][0]["value"] for _, out, _ in runs}) == 1


def test_options_reach_the_run(call):
    seed = 2**64 - 1
    _, out, _ = call(
        "run", "m.mc", "--json", f"--seed={seed}", "--set", "k=50%", "--samples", "2e4"
    )
    document = json.loads(out)
    assert (document["seed"], document["inputs"][0]["mean"]) == (seed, 0.5)
    assert 20_000 <= document["results"][0]["samples"] < 40_000


def test_set_can_replace_a_distribution(call):
    _, out, _ = call("run", "m.mc", "--json", "--set", "x ~ Uniform(low=2, high=4)")
    assert json.loads(out)["inputs"][0]["mean"] == 3


def test_a_result_that_is_not_ok_is_printed_with_status_3(call):
    status, out, _ = call("run", "-e", "x ~ Cauchy(0, 1); estimate E[x] plain samples 1e5")
    assert status == 3 and "[heavy-tail]" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "commands:"),
        ("m.mc", "ppl run m.mc"),
        ("rnu m.mc", "invalid choice"),
        ("run", "give one model"),
        ("run m.mc -e x=1", "give one model"),
        ("run absent.mc", "absent.mc: No such file"),
        ("run .", "directory"),
        ("run m.mc --seed -1", "seed must be a whole number"),
        ("run m.mc --seed 1e30", "seed must be a whole number"),
        ("run m.mc --samples many", "not a number"),
        ("run m.mc --samples nan", "samples must be a whole number"),
        ("run m.mc --threads 0", "threads must be a whole number"),
        ("run m.mc --set k", "NAME=EXPR"),
        ("run m.mc --set kk=2", "did you mean `k`"),
        ("run m.mc --set k=2+", "--set"),
        ("run m.mc --no-plugin aliass", "did you mean `alias`"),
        ("run m.mc --report m.mc", ".html"),
        ("run m.mc --report absent/r.html --samples 1e12", "absent/r.html: No such file"),
        ("sample m.mc", "-n"),
        ("sample m.mc -n 1 kk", "did you mean `k`"),
        ("sample m.mc -n 1 -o absent/", "absent/"),
        ("sample m.mc -n 1.5", "n must be a whole number"),
        ("sample m.mc -n 5 -o out.xlsx", ".csv or .parquet"),
        ("plugins --check aliass", "alias"),
    ],
)
def test_wrong_calls(call, words, message):
    status, out, err = call(*words.split())
    assert (status, out, os.listdir()) == (2, "", ["m.mc"]) and message in err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x = 1\ny = z", "m.mc:2:5: error: "),
        ("x = 1\n# café".encode("cp1252"), "m.mc:2:6: error: the file is not UTF-8"),
        (b" " * 5_000_000, "m.mc:1:1: error: a model may have at most"),
        (b"x ~ Normal(0, 1)\nestimate E[x] sobol lhs", "m.mc:2:"),
        (b"x ~ Normal(0, 1) via alias", "m.mc:1:"),
    ],
    ids=["name", "encoding", "size", "methods", "sampler"],
)
def test_check_finds_wrong_models(call, content, message):
    assert call("check", "m.mc") == (0, "", "")
    Path("m.mc").write_bytes(content)
    status, out, err = call("check", "m.mc")
    assert (status, out) == (1, "") and err.startswith(message)


def test_every_format_holds_the_same_doubles(call):
    draws = ppl.compile(MODEL).sample(70_000, seed=2)
    words = ["sample", "m.mc", "-n", "7e4", "--seed", "2"]
    assert call(*words, "-o", "s.csv") == call(*words, "-o", "s.parquet") == (0, "", "")
    assert call(*words)[1] == Path("s.csv").read_text()
    csv, parquet = (
        np.genfromtxt("s.csv", delimiter=",", names=True),
        pyarrow.parquet.read_table("s.parquet"),
    )
    for name, column in draws.items():
        assert (csv[name] == column).all() and (parquet[name].to_numpy() == column).all()


def test_sample_takes_names_anywhere_and_tells_a_fresh_seed(call):
    _, out, err = call("sample", "-e", MODEL, "y", "-n", "2", "k")
    assert out.startswith("y,k\n") and out.count("\n") == 3
    assert call("sample", "m.mc", "-n", "2", "--seed", err.split()[1], "y", "k")[1] == out


def test_a_failed_run_leaves_the_old_files(call):
    Path("m.mc").write_text("x ~ Normal(4.5, 1); y = log(x); estimate E[y] plain samples 1e7")
    for name, words in (("s.csv", "sample -n 1e7 -o"), ("r.html", "run --report")):
        Path(name).write_text("old")
        assert call(*words.split(), name, "m.mc", "--seed", "1")[0] == 1
        assert Path(name).read_text() == "old"
    assert len(os.listdir()) == 3


def test_report_has_what_is_needed_to_repeat_it(call):
    status, out, _ = call("run", "m.mc", "--report", "r.html", "--set", "k=2 * 3", "--seed", "9")
    page = Path("r.html").read_text(encoding="utf-8")
    assert status == 0 and out.endswith("seed 9\n")
    assert "ppl run m.mc --seed 9 --set &#x27;k=2 * 3&#x27;" in page
    assert MODEL in page and f"ppl {ppl.__version__}" in page and 'aria-label="density"' in page


def test_explain_says_why_a_sampler_lost(call):
    weights = list(range(1, 201))
    model = f"x ~ Discrete({weights}, {weights}); y = (x + 1) / 3; estimate E[exp(-y)] antithetic"
    status, out, _ = call("explain", "-e", model)
    assert status == 0 and "y = (x + 1) / 3\n    -> exp(-y)" in out
    assert "method: antithetic" in out and "sampler: inverse" in out
    assert "not alias: is not monotone" in out


def test_plugins_lists_capabilities_and_origin(call):
    status, out, _ = call("plugins", "--no-plugin", "lhs")
    assert status == 0 and "lhs" not in out
    for word in (
        "inverse",
        "monotone",
        "sobol",
        "Weibull(shape, scale)",
        "GaussianCopula",
        "ppl-mc",
    ):
        assert word in out


def test_plugins_check(call):
    status, out, _ = call("plugins", "--check", "box_muller")
    assert status == 0 and "0 failed" in out


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_waits_then_shows_only_on_a_terminal_and_cleans_up(terminal):
    stream, now = io.StringIO(), [0.0]
    stream.isatty = lambda: terminal
    with Progress(stream, lambda: now[0]) as progress:
        progress("early", 0.1)
        now[0] = 2.0
        progress("late\x1b", 0.5)
    shown = stream.getvalue()
    assert "early" not in shown and "\x1b" not in shown
    assert ("50%  late" in shown and shown.endswith(" \r")) if terminal else shown == ""


def test_output_never_replaces_what_was_read(call):
    Path("d.csv").write_text("3\n4\n")
    Path("m.html").write_text('x ~ Empirical(data("d.csv")); estimate E[x] samples 100')
    for words in (["sample", "-n", "5", "-o", "./d.csv"], ["run", "--report", "m.html"]):
        status, _, err = call(*words, "m.html")
        assert status == 2 and "would be lost" in err
    assert Path("d.csv").read_text() == "3\n4\n" and "Empirical" in Path("m.html").read_text()


def test_run_says_what_it_read_and_what_was_set(call):
    Path("d.csv").write_text("a\n3\n4\n")
    model = 'k = 1; a = data("d.csv", "a"); for i in 1..2 { x[i] ~ Uniform(k, a[i]) }'
    _, out, _ = call("run", "-e", model, "--set", "k=2")
    assert out.startswith('read 2 rows from d.csv: "a"\nset k = 2\n')
    assert "Uniform(low=2, high=a[i])" in out


def test_a_workbook_is_not_a_model(call):
    Path("b.xlsx").write_bytes(b"PK\3\4\xff")
    status, _, err = call("run", "b.xlsx")
    assert status == 1 and "not a model" in err and "PK" not in err


def test_samples_have_no_negative_zero(call):
    _, out, _ = call("sample", "-e", "b ~ Bernoulli(0.5); y = -b", "y", "-n", "20", "--seed", "1")
    assert set(out.split()) == {"y", "0", "-1"}


def test_explain_names_elements_and_says_each_thing_once(call):
    model = "for i in 1..3 { p[i] ~ Weibull(2, 3) }; s = min(p[1], p[3])"
    _, out, _ = call("explain", "-e", f"{model}; estimate E[s]; estimate SD[s]")
    assert "min(p[1], p[3])" in out and out.count("sampler:") == 1 and "draws only" not in out
