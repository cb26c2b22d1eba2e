"""The manual stays true: its models and Python run, its transcripts match, and its links lead on.

A `console` block is a transcript of `$ ppl ...` commands, run from the top of the checkout. Its
output is compared apart from digits, bars and spacing, which vary; `...` stands for any lines.
"""

import dataclasses
import re
import shlex
import shutil
from pathlib import Path

import pytest

import ppl
from ppl.cli import execute
from ppl.estimation import results

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def each(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, language), 1)
    ]


@pytest.fixture(autouse=True)
def scratch_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=lambda *_: ["plugin"])
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("text", each("mc"))
def test_model_runs(text):
    model = ppl.compile(text)
    run = model.run(seed=1)
    assert len(run) or model.sample(10, seed=1)
    assert all(result.status == "ok" or result.status in text for result in run), str(run)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.stem)
def test_python_runs(page):
    namespace = {"__name__": page.stem}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)


def outline(text):
    text = re.sub(r"[-+]?\d[\d.,]*(e-?\d+)?(?<![.,])", "0", text)
    return re.sub(r"[ █▉▊▋▌▍▎▏░]+", "", text).strip()


@pytest.mark.parametrize("transcript", each("console"))
def test_transcript_matches(transcript, capsys):
    for exchange in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        command, _, shown = exchange.partition("\n")
        program, *words = shlex.split(command)
        assert program == "ppl"
        try:
            execute(words)
        except SystemExit as exit:
            assert exit.code == 0
        printed = "".join(capsys.readouterr())
        parts = [re.escape(outline(part)) for part in re.split(r"(?m)^ *\.\.\.$", shown)]
        assert re.fullmatch(".*".join(parts), outline(printed), re.S), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_json_page_names_every_field():
    page = (ROOT / "docs/json.md").read_text(encoding="utf-8")
    records = [record for record in vars(results).values() if dataclasses.is_dataclass(record)]
    names = {field.name for record in records for field in dataclasses.fields(record)}
    assert len(names) > 30 and [name for name in names if f"`{name}`" not in page] == []


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if page.name not in readme] == []
