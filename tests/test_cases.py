"""Runs tests/cases/*/*.mc through `ppl run --json`, and holds each to its `#?` lines.

    #? PATH = VALUE [+- SLACK] [width MOST] [or flagged]
    #? PATH in LOW HIGH
    #? PATH is WORD|WORD
    #? error LINE [REGEX]

PATH is `label@scenario/field/field`, with only the label required. For `=`, the result must be ok
(unless `or flagged`), at most 2.5 half-widths from VALUE (one false alarm in a million), and its
half-width at most MOST, or 3% of VALUE.
"""

import functools
import json
import operator
import re
from pathlib import Path

import pytest

from ppl.cli import execute

CASES = sorted((Path(__file__).parent / "cases").glob("*/*.mc"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_case(case, capsys):
    lines = case.read_text(encoding="utf-8-sig").splitlines()
    claims = [line.split()[1:] for line in lines if line.startswith("#? ")]
    assert claims
    status = execute(["run", str(case), "--json", "--seed", "1"])
    out, err = capsys.readouterr()
    if claims[0][0] == "error":
        assert (status, out) == (1, "")
        for _, line, *pattern in claims:
            placed = re.search(rf"^{re.escape(str(case))}:{line}:\d+: error: (?s:(.*))", err, re.M)
            assert placed, err
            said = placed[1].replace(lines[int(line) - 1], "")
            assert re.search(" ".join(pattern), said, re.I), err
        return
    assert status in (0, 3), err
    results = json.loads(out)["results"]
    assert (status == 0) == all(result["status"] == "ok" for result in results)
    by_name = {"@".join(filter(None, [r["label"], r["scenario"]])): r for r in results}
    for path, relation, *words in claims:
        name, *fields = path.split("/")
        found = functools.reduce(operator.getitem, fields, by_name[name])
        if relation == "=":
            check_interval(path, by_name[name], found, words)
        elif relation == "in":
            assert float(words[0]) <= found <= float(words[1]), path
        else:
            assert str(found) in words[0].split("|"), path


def check_interval(path, result, number, words):
    truth, options = float(words[0]), dict(zip(words[1::2], words[2::2], strict=True))
    if result["status"] != "ok":
        assert options.get("or") == "flagged", (path, result["status"], result["notes"])
        return
    reach = max(number["high"] - number["value"], number["value"] - number["low"])
    slack = float(options.get("+-", 0)) + 1e-11 * abs(truth)
    assert abs(number["value"] - truth) <= 2.5 * reach + slack, path
    assert reach <= float(options.get("width", 0.03 * abs(truth))), path
