"""Made-up results in each form, so that cases which are hard to provoke are shown too."""

import dataclasses
import json
import math
import re
from html.parser import HTMLParser

import numpy as np
import pytest

import ppl
from ppl.errors import Source
from ppl.estimation.results import (
    Description,
    Estimate,
    Histogram,
    Input,
    Number,
    Region,
    Sensitivity,
)
from ppl.graph.model import Graph, Scenario

MARKUP = "<script>x</script>$\\frac{$\x1b[2J&"
COMMON = {"scenario": None, "status": "ok", "confidence": 0.95, "samples": 1000, "seconds": 0.5}
COMMON |= {"method": ["plain"], "gain": 1.0, "samplers": {}, "notes": [], "label": "y"}


def number(value, error=0.01):
    return Number(value, error / 2, value - error, value + error)


def estimate(value=1.0, **fields):
    return Estimate(kind="estimate", **{**COMMON, **vars(number(value)), **fields})


def description(histogram, **fields):
    ends = {"from": number(1), "to": number(3)}
    figures = {"mean": number(2), "sd": None, "percentiles": {"50": number(2)}}
    figures |= {"shortest": ends, "symmetric": ends, "cumulative": [(1, 0.1), (3, 0.9)]}
    return Description(kind="describe", histogram=histogram, **{**COMMON, **figures, **fields})


def sensitivity(name="up", **fields):
    first, total = (
        {name: number(0.4), "down": number(0.2)},
        {name: number(0.8), "down": number(0.4)},
    )
    rank = {name: number(0.7), "down": number(-0.4)}
    return Sensitivity(kind="sensitivity", first=first, total=total, rank=rank, **COMMON | fields)


def together(*results, text=""):
    graph = Graph(Source(text + ".mc", text), (Scenario(None, (), (), {}, {}, {}),), {})
    inputs = [Input("m", "Normal(mean=100000.25, sd=0.05)", 100000.25, 0.05)]
    return ppl.Results(list(results), inputs, 7, graph, {}, None, ())


def words(results):
    return [" ".join(line.split()) for line in str(results).splitlines()]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key.endswith(("src", "href"))]

    def handle_data(self, text):
        self.text += text


def test_estimate():
    lines = words(together(estimate(method=["sobol"], gain=1234.5)))
    assert "m Normal(mean=100000.25, sd=0.05) 100,000.25 0.05" in lines
    assert lines[-4:-2] == [
        "y = 1.000 ± 0.010",
        "95% interval [0.990, 1.010], sobol, gain 1,230, 1,000 samples (pilots included), 0.50 s",
    ]


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"status": "no-hits", "value": 0.0, "low": 0.0, "high": 3e-6}, "y < 3e-6 [no-hits]"),
        ({"status": "no-hits", "value": None, "low": None, "high": None}, "y is unknown [no-hits]"),
        ({"status": "heavy-tail", "value": 12.345}, "y ≈ 12.3 [heavy-tail]"),
        ({"status": "heavy-tail", "value": 1234567.0}, "y ≈ 1,230,000 [heavy-tail]"),
        ({"status": "not-converged"}, "y = 1.000 ± 0.010 [not-converged]"),
    ],
)
def test_flagged_estimates_claim_no_more_than_is_known(fields, line):
    results = together(dataclasses.replace(estimate(notes=["the reason"]), **fields))
    assert line in words(results) and f"{fields['status']}: the reason" in words(results)
    assert "carry a warning" in Page(results.to_html()).text
    assert ("interval [" in str(results)) == (fields["status"] == "not-converged" or "<" in line)


def test_scenarios_stand_beside_the_base_even_under_a_repeated_label():
    lean = {"scenario": "lean", "difference": number(0.5)}
    lines = words(together(estimate(1), estimate(1.5, **lean), estimate(3), estimate(3.5, **lean)))
    rows = [line for line in lines if line.startswith(("base", "lean"))]
    assert [row[:8] for row in rows] == ["base 1.0", "lean 1.5", "base 3.0", "lean 3.5"]
    assert rows[1].endswith("+0.500 ± 0.010")


def test_estimates_of_a_loop_are_one_table():
    results = together(*(estimate(t, label=f"alive[{t}]", curve="alive") for t in (1, 2, 3)))
    lines = words(results)
    start = lines.index("alive")
    assert [line[:12] for line in lines[start + 2 : start + 5]] == [
        f"alive[{t}] {t}.0" for t in (1, 2, 3)
    ]
    assert Page(results.to_html()).tags.count("svg") == 1


@pytest.mark.parametrize(
    ("histogram", "first"),
    [
        (Histogram([0.009] * 100, edges=list(range(101)), above=0.1), "0.0 to 4.0 3.6%"),
        (Histogram([0.2] * 5, edges=[1, 10, 100, 1e3, 1e4, 1e5], logarithmic=True), "1 to 10 20%"),
        (Histogram([0.75, 0.25], values=[0, 2.5]), "0 75%"),
        (Histogram([0.01] * 100, values=list(range(100))), "0 to 3 4%"),
        (Histogram([1.0], values=[5]), "5 100%"),
    ],
)
def test_histograms_are_short_and_account_for_everything(histogram, first):
    results = together(description(histogram), description(histogram, scenario="b"))
    bars = [line for line in words(together(results[0])) if "█" in line]
    assert bars[0].startswith(first) and len(bars) <= 27
    assert sum(float(re.search(r"(\S+)%", bar)[1]) for bar in bars) == pytest.approx(100)
    assert Page(results.to_html()).tags.count("svg") == 2


def test_tornado_points_the_way_that_an_input_pushes():
    up, down = (line for line in words(together(sensitivity())) if line.startswith(("up", "down")))
    assert up.endswith("│██████░░░░░░") and down.endswith("░░░███│")


def test_users_text_stays_text():
    regions, history = [Region(1.0, {MARKUP: 2.0})], [(10, number(1)), (100, number(1))]
    results = together(
        estimate(label=MARKUP, notes=[MARKUP], regions=regions, history=history),
        estimate(label=MARKUP, scenario=MARKUP, difference=number(1)),
        sensitivity(MARKUP),
        text=f"# {MARKUP}\n{MARKUP}",
    )
    assert "\x1b" not in str(results) + results.to_json()
    for html in (results.to_html(), results._repr_html_()):
        page = Page(html)
        assert "script" not in page.tags and "<script>x</script>$\\frac{$" in page.text
        assert page.tags.count("svg") == 4 and "\x1b" not in html
        assert all(link.startswith("#") for link in page.links)


def test_json_is_strict():
    odd = estimate(high=math.inf, gain=np.float64("nan"), samples=np.int64(5))
    (result,) = json.loads(together(odd).to_json(), parse_constant=pytest.fail)["results"]
    assert (result["high"], result["gain"], result["samples"]) == (None, None, 5)


def test_small_regions_are_summed_and_a_common_event_needs_none():
    regions = [Region(share, {"x": 1.0}) for share in [0.1] * 7 + [0.3]]
    lines = words(together(estimate(1e-6, regions=regions)))
    assert lines[-7:-2] == ["30% x = 1", *["10% x = 1"] * 3, "40% in 4 smaller regions"]
    assert "Where" in str(together(estimate(1e-6, regions=regions[:1])))
    assert "Where" not in str(together(estimate(0.095, regions=regions[:1])))


def test_a_description_that_never_ran_has_no_table():
    results = together(description(Histogram([]), samples=0, status="not-converged"))
    assert "shortest" not in str(results) + results.to_html()


def test_card_of_a_mostly_zero_outcome_is_its_mean():
    zeros = {"1": Number(0, 0, 0, 0), "50": Number(0, 0, 0, 0)}
    results = together(description(Histogram([1.0], values=[0]), percentiles=zeros))
    assert "2.000 ± 0.010mean;" in Page(results.to_html()).text


def test_no_tornado_without_rank_correlations():
    results = together(dataclasses.replace(sensitivity(), rank={}))
    assert Page(results.to_html()).tags.count("svg") == 1


def test_a_narrow_outcome_far_from_zero_keeps_its_digits():
    results = ppl.compile("f ~ Normal(9192631770.123, 0.002); describe f samples 1e5").run(seed=1)
    assert "mean=9192631770.123," in str(results)
    rows = [line.split()[1] for line in words(results) if re.match(r"P\d", line)]
    assert len(set(rows)) == 12
    assert len(set(re.findall(r"P\d0 (9,[\d,.]+)", results.to_html()))) == 3
