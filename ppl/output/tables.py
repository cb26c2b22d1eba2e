"""What is said about results, and in which table: the same for the terminal and the report."""

from __future__ import annotations

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ppl.estimation.results import Description, Estimate, Input, Number, Result, Sensitivity
from ppl.graph.model import DataRead
from ppl.output.rounding import (
    MISSING,
    digits_to_show,
    finite,
    interval,
    percent,
    plain,
    rough,
    widest,
    with_error,
)

BASE = "base"
_COORDINATES = 8
_REGIONS = 4
_RARE = 0.01
_NO_TREND = 0.01


@dataclass(frozen=True)
class Table:
    """The first `words` columns hold words, and the others numbers."""

    header: list[str]
    rows: list[list[str]]
    words: int = 1


@dataclass(frozen=True)
class Section:
    """One statement's results: a row for each query, and in it the base and then each scenario."""

    title: str
    rows: list[list[Any]]

    @property
    def results(self) -> list[Any]:
        return [result for row in self.rows for result in row]

    @property
    def first(self) -> Any:
        return self.rows[0][0]

    @property
    def single(self) -> bool:
        return len(self.rows) == len(self.rows[0]) == 1

    def name(self, result: Result) -> str:
        """What tells one result from the others here."""
        scenario = [result.scenario or BASE] if len(self.rows[0]) > 1 else []
        return ", ".join([result.label] * (len(self.rows) > 1) + scenario)

    def heading(self, title: str, result: Result) -> str:
        """The title of something that belongs to one result here."""
        return ": ".join(filter(None, [title, self.name(result)]))


def sections(results: Iterable[Result]) -> list[Section]:
    # Two queries can have one label, so they are matched across scenarios by their turn too.
    turns: Counter[tuple[str, str | None]] = Counter()
    queries: dict[tuple[str, int], list[Result]] = {}
    for result in results:
        turns[result.label, result.scenario] += 1
        queries.setdefault((result.label, turns[result.label, result.scenario]), []).append(result)
    found: dict[object, Section] = {}
    for key, row in queries.items():
        curve = row[0].curve if isinstance(row[0], Estimate) else None
        found.setdefault(curve or key, Section(curve or row[0].label, [])).rows.append(row)
    return list(found.values())


def inputs_table(inputs: Sequence[Input]) -> Table:
    rows = [
        [i.name, i.distribution, plain(i.mean, digits_to_show(i.sd, i.mean)), plain(i.sd)]
        for i in inputs
    ]
    return Table(["input", "distribution", "mean", "sd"], rows, words=2)


def origins(data: Sequence[DataRead], settings: Mapping[str, str | float]) -> list[str]:
    """What the run took from outside the model's text."""
    columns: dict[tuple[str, int], list[str]] = {}
    for file, column, rows in data:
        name = "the whole table" if column is None else f'"{column}"'
        columns.setdefault((file, rows), []).append(name)
    lines = [
        f"read {rows:,} row{'s' * (rows != 1)} from {file}: {', '.join(names)}"
        for (file, rows), names in columns.items()
    ]
    for name, value in settings.items():
        text = textwrap.shorten(str(value), 200, placeholder=" …")
        lines.append(f"set {name} {'' if text.startswith('~') else '= '}{text}")
    return lines


def answer(estimate: Estimate) -> tuple[str, str]:
    """A relation and a number, such as `=` and `9.02 ± 0.18`, or `<` and `3e-6`."""
    if estimate.status == "no-hits" and finite(estimate.high) and estimate.low == estimate.value:
        return "<", rough(estimate.high, 3, math.ceil)
    if estimate.value is None:
        return "is", "unknown"
    if estimate.status in ("ok", "not-converged"):
        return "=", with_error(estimate)
    return "≈", rough(estimate.value)


def ends(estimate: Estimate) -> str:
    """The interval, if the status lets it stand."""
    return interval(None if estimate.status in ("heavy-tail", "bad-weights") else estimate)


def claim(estimate: Estimate) -> str:
    return "" if ends(estimate) == MISSING else f"{level(estimate)} interval {ends(estimate)}"


def level(result: Result) -> str:
    return percent(result.confidence, 10)


def estimates_table(section: Section) -> Table:
    """A row for each scenario of one query, or for each query of a curve."""
    if len(section.rows) == 1 and not section.single:
        header = [
            "scenario",
            "estimate",
            f"{level(section.first)} interval",
            "difference from base",
        ]
        rows = [[r.scenario or BASE, _cell(r), ends(r), _difference(r)] for r in section.rows[0]]
    elif len(section.rows[0]) == 1:
        header = ["", "estimate", f"{level(section.first)} interval"]
        rows = [[r.label, _cell(r), ends(r)] for r in section.results]
    else:
        header = ["", BASE]
        header += [word for r in section.rows[0][1:] for word in (r.scenario, "difference")]
        rows = [
            [base.label, _cell(base), *(c for r in others for c in (_cell(r), _difference(r)))]
            for base, *others in section.rows
        ]
    return Table(header, rows)


def figure(estimate: Estimate) -> str:
    """The answer, to stand without its label."""
    relation, number = answer(estimate)
    return number if relation in ("=", "is") else f"{relation} {number}"


def _cell(estimate: Estimate) -> str:
    text = figure(estimate)
    return text if estimate.status == "ok" else f"{text} ({estimate.status})"


def _difference(estimate: Estimate) -> str:
    if estimate.scenario is None:
        return ""
    rises = estimate.difference is not None and (estimate.difference.value or 0) > 0
    return ("+" if rises else "") + with_error(estimate.difference)


def description_table(row: Sequence[Description]) -> Table:
    """A column for each scenario."""
    lines: dict[str, list[Number | None]] = {
        "mean": [d.mean for d in row],
        "sd": [d.sd for d in row],
    }
    for key in row[0].percentiles:
        name = "median" if key == "50" else f"P{key}"
        lines[name] = [d.percentiles.get(key) for d in row]
    for kind in ("shortest", "symmetric"):
        for end in ("from", "to"):
            lines[f"{kind} {level(row[0])}, {end}"] = [getattr(d, kind).get(end) for d in row]
    header = [d.scenario or BASE for d in row] if len(row) > 1 else ["estimate"]
    coarsest = widest([row[0].mean, *row[0].symmetric.values()])

    def cell(number: Number | None) -> str:  # a skewed outcome's small values keep four digits
        return with_error(number, min(coarsest, abs((number and number.value) or 0.0) / 100))

    return Table(["", *header], [[name, *map(cell, line)] for name, line in lines.items()])


def described(section: Section) -> list[list[Description]]:
    """The rows that have figures, which one that was interrupted before it began has not."""
    return [row for row in section.rows if any(d.samples for d in row)]


def sensitivity_table(result: Sensitivity) -> Table:
    columns = result.total, result.first, result.rank
    coarsest = widest(number for column in columns for number in column.values())
    rows = [[name, *(with_error(c.get(name), coarsest) for c in columns)] for name in result.total]
    return Table(["input", "total", "first-order", "rank correlation"], rows)


def regions_table(estimate: Estimate) -> Table:
    """The largest regions. It has no rows for a common event that happens in one way."""
    regions = sorted(estimate.regions, key=lambda region: -region.share)
    if len(regions) == 1 and _RARE < (estimate.value or 0.0) < 1 - _RARE:
        regions = []
    shown = len(regions) if len(regions) <= _REGIONS + 1 else _REGIONS
    rows = []
    for region in regions[:shown]:
        point = [f"{name} = {plain(value)}" for name, value in region.point.items()]
        more = [f"and {len(point) - _COORDINATES} more"] * (len(point) > _COORDINATES)
        rows.append([percent(region.share, 2), "; ".join(point[:_COORDINATES] + more)])
    if rest := [region.share for region in regions[shown:]]:
        rows.append([percent(sum(rest), 2), f"in {len(rest)} smaller regions"])
    return Table(["share", "most likely point"], rows, words=2)


def effort(section: Section) -> str:
    """How the results were computed: `antithetic, gain 1.01, 1,000,000 samples, 0.04 s`."""
    results = section.results
    parts = [" or ".join(dict.fromkeys(" + ".join(r.method) or "not run" for r in results))]
    gain = section.first.gain
    if section.single and finite(gain) and section.first.method != ["plain"]:
        parts.append(f"gain {rough(gain)}")
    counts = sorted({result.samples for result in results})
    span = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    parts.append(
        f"{span} samples" + " each" * (not section.single) + " (pilots included)" * any(counts)
    )
    if section.single:
        parts.append(f"{section.first.seconds:.2f} s")
    return ", ".join(parts)


def remarks(section: Section) -> list[tuple[str, str]]:
    """Each note once, with the status that it comes under; and what rejection sampling saw."""
    said: dict[tuple[str, str], list[Result]] = {}
    for result in section.results:
        flag = "note" if result.status == "ok" else result.status
        for note in result.notes or ["this interval is not vouched for"] * (flag != "note"):
            said.setdefault((flag, note), []).append(result)
    found = []
    for (flag, note), results in said.items():
        names = "; ".join(map(section.name, results[:3])) + "; …" * (len(results) > 3)
        found.append((flag, note if len(results) == len(section.results) else f"{names}: {note}"))
    for name, sampler in section.first.samplers.items():
        if finite(sampler.get("acceptance")) and "bound" in sampler:
            accepted = f"accepted {percent(sampler['acceptance'])} of its proposals"
            bound = f"with M = {plain(sampler['bound'])}"
            found.append(("note", f"for {name}, {sampler['name']} {accepted}, {bound}"))
    return found


def direction(result: Sensitivity, name: str) -> int:
    """1 if the outcome clearly rises with this input, -1 if it falls, and otherwise 0."""
    rank = result.rank.get(name) or Number(None)
    low, high = rank.low or 0.0, rank.high or 0.0
    return int(low > _NO_TREND) - int(high < -_NO_TREND)
