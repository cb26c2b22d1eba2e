"""Results as HTML: a whole page, or a fragment for a notebook."""

from __future__ import annotations

import itertools
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from pathlib import PurePath
from typing import TYPE_CHECKING

from ppl.errors import ModelError
from ppl.estimation.results import Description, Estimate, Result, Sensitivity
from ppl.output import charts, tables
from ppl.output.markup import Html, join, tag
from ppl.output.rounding import percent
from ppl.output.tables import Section, Table

if TYPE_CHECKING:
    from ppl.output.results import Results

_MOST_CARDS = 6
_MOST_CHARTED = 24
_MOST_DENSITIES = 48
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_MEANINGS = {
    "no-hits": "the event was never seen, so there is only a bound",
    "heavy-tail": "rare extreme values dominate, so no error is claimed",
    "bad-weights": "the importance weights cannot be trusted",
    "not-converged": "the interval holds, but is wider than was asked for",
}


def page(results: Results) -> str:
    source = results.graph.source
    named = not source.name.startswith("<")
    title = re.sub("[_-]", " ", PurePath(source.name).stem) if named else "Simulation report"
    sections = tables.sections(results)
    comments = itertools.takewhile(lambda line: line.startswith("# "), source.text.splitlines())
    body = [
        tag("h1", title[:1].upper() + title[1:]),
        tag("p.lead", *_prose(" ".join(line[2:] for line in comments))),
        _verdict(results),
        tag("div.cards", *itertools.islice(_cards(sections), _MOST_CARDS)),
        *_results(sections),
        *[tag("h2", "Inputs"), _inputs(results)] * bool(results.inputs),
        *_origins(results),
        tag("h2", "Model"),
        _listing(source.text),
        tag("section", tag("h2", "To repeat this run"), *_provenance(results, named)),
    ]
    head = [
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        tag("title", title),
        _style(),
    ]
    document = tag("html", tag("head", *head), tag("body.ppl.page", *body), lang="en")
    return f"<!doctype html>\n{document}\n"


def fragment(results: Results) -> str:
    inputs = tag("details", tag("summary", "Inputs"), _table(tables.inputs_table(results.inputs)))
    seed = tag("p.quiet", f"seed {results.seed}")
    return results_fragment(results, inputs, *_origins(results), seed)


def results_fragment(results: Iterable[Result], *more: Html) -> str:
    return str(tag("div.ppl", _style(), *_results(tables.sections(results)), *more))


def _origins(results: Results) -> list[Html]:
    return [tag("p.quiet", line) for line in tables.origins(results.graph.data, results.settings)]


def _style() -> Html:
    return tag(
        "style", Html(resources.files(__package__).joinpath("report.css").read_text("utf-8"))
    )


def _verdict(results: Results) -> Html:
    flags = dict.fromkeys(result.status for result in results if result.status != "ok")
    if not flags:
        meaning = "Each ± is the error of the simulation, not the spread of the outcome."
        return tag("p.quiet", f"Every result passed its checks. {meaning}" * bool(len(results)))
    warnings = (f"{flag}: {_MEANINGS[flag]}." for flag in flags)
    return tag("p.flagged", "Some results below carry a warning. ", " ".join(warnings))


def _cards(sections: Sequence[Section]) -> Iterator[Html]:
    """The headline of each section that has one."""
    for section in sections:
        first = section.first
        if isinstance(first, Estimate) and len(section.rows) == 1:
            figure, detail = tables.figure(first), tables.claim(first)
        elif isinstance(first, Description) and "50" in first.percentiles:
            cells = dict(tables.description_table([first]).rows)
            centre = "mean" if first.mean and _mostly_one_value(first) else "median"
            figure, (low, high) = cells[centre], map(_value, list(cells.values())[-2:])
            detail = f"{centre}; {tables.level(first)} of outcomes are from {low} to {high}"
        elif isinstance(first, Sensitivity) and first.total:
            figure, total = next(iter(first.total.items()))
            detail = (
                f"matters most: it has a part in {percent(total.value or 0, 2)} of the variance"
            )
        else:
            continue
        value = _value(figure)
        size = ".long" * (len(value) > 13)
        shown = tag(f"div.figure{size}", value, tag("small", figure.removeprefix(value)))
        yield tag(
            "div.card", tag("div", section.title, _badge(first)), shown, tag("div.quiet", detail)
        )


def _mostly_one_value(outcome: Description) -> bool:
    """Whether the median is also an extreme, as for a loss that is usually zero."""
    values = {key: number.value for key, number in outcome.percentiles.items()}
    return values["50"] in (values.get("1"), values.get("99"))


def _value(text: str) -> str:
    return text.partition(" ± ")[0]


def _badge(result: Result) -> str:
    return "" if result.status == "ok" else tag("span.badge", result.status)


def _results(sections: Sequence[Section]) -> Iterator[Html]:
    for position, section in enumerate(sections):
        first, charted = section.first, position < _MOST_CHARTED
        if position == _MOST_CHARTED:
            yield tag("p.quiet", "The remaining results are given without charts.")
        if isinstance(first, Estimate):
            kind, parts = "estimate", _estimates(section, charted)
        elif isinstance(first, Description):
            kind, parts = "distribution", _descriptions(section, charted)
        else:
            kind, parts = "what drives it", _sensitivities(section, charted)
        badges = dict.fromkeys(map(_badge, section.results))
        remarks = [
            tag("p.quiet" if flag == "note" else "p.flagged", tag("b", flag), ": ", *_prose(note))
            for flag, note in tables.remarks(section)
        ]
        method = tag("p.quiet", f"± at {tables.level(first)}; {tables.effort(section)}.")
        heading = tag("h2", section.title, " ", tag("small", kind), *badges)
        yield tag("section", heading, *parts, *remarks, method)


def _prose(note: str) -> list[str]:
    return [tag("code", part) if k % 2 else part for k, part in enumerate(note.split("`"))]


def _estimates(section: Section, charted: bool) -> Iterator[Html]:
    first, pictures = section.first, []
    if charted and len(section.rows) > 1:
        pictures.append(charts.curve(section))
    elif charted:
        if not section.single:
            pictures.append(charts.differences(section.rows[0]))
        if len(first.history) > 1:
            pictures.append(charts.convergence(first))
    table = _table(tables.estimates_table(section))
    yield (
        tag("div.row", table, *pictures)
        if section.single
        else join([table, tag("div.row", *pictures)])
    )
    for estimate in section.results:
        if (regions := tables.regions_table(estimate)).rows:
            yield tag("h3", section.heading("Where it happens", estimate))
            yield _table(regions)


def _descriptions(section: Section, charted: bool) -> Iterator[Html]:
    for row in tables.described(section):
        drawn = charted and all(d.histogram.probabilities for d in row)
        if drawn:
            yield tag("div.row", charts.histogram(row), charts.cumulative(row))
        table = tables.description_table(row)
        percentiles = table.rows[2 : 2 + len(row[0].percentiles)]
        summary = [line for line in table.rows if line not in percentiles or line[0] == "median"]
        parts = Table(table.header, summary), Table(["percentile", *table.header[1:]], percentiles)
        yield tag("div.row", *map(_table, parts))


def _sensitivities(section: Section, charted: bool) -> Iterator[Html]:
    for result in section.results:
        if not section.single:
            yield tag("h3", section.name(result))
        if charted and result.total:
            ranked = any(number.value is not None for number in result.rank.values())
            tornado = [charts.tornado(result)] if ranked else []
            yield tag("div.row", charts.indices(result), *tornado)
        yield _table(tables.sensitivity_table(result))


def _table(table: Table) -> Html:
    def line(cell: str, row: Sequence[str]) -> Html:
        cells = (
            tag(cell, text) if k < table.words else tag(f"{cell}.number", _number(text))
            for k, text in enumerate(row)
        )
        return tag("tr", *cells)

    body = tag("tbody", *(line("td", row) for row in table.rows))
    return tag("div.table", tag("table", tag("thead", line("th", table.header)), body))


def _number(text: str) -> str:
    if isinstance(text, Html) or " ± " not in text:
        return text
    return join([_value(text), tag("span.error", text.removeprefix(_value(text)))])


def _inputs(results: Results) -> Html:
    laws = {v.name: v.law for base in results.graph.scenarios[:1] for v in base.variables}
    table, pictures = tables.inputs_table(results.inputs), dict[object, str]()
    for entry, row in zip(results.inputs, table.rows, strict=True):
        law = laws.get(entry.name)
        key = law if "…" in entry.distribution else entry
        drawable = law is not None and law.size is None and not law.operands
        if drawable and len(pictures) < _MOST_DENSITIES:
            try:
                pictures[key] = charts.density(law)
            except ModelError:  # a law that only its own sampler can draw has no quantiles
                pictures[key] = ""
        row.append(pictures.get(key, ""))
    return _table(Table([*table.header, ""], table.rows, table.words))


def _listing(text: str) -> Html:
    lines = (re.match(r'((?:"[^"]*"|[^#])*)(.*)', line.expandtabs(4)) for line in text.splitlines())
    code = (tag("code", m[1], tag("span.quiet", m[2]), Html("\n")) for m in lines if m)
    return tag("pre.listing", *code)


def _provenance(results: Results, named: bool) -> Iterator[Html]:
    name = PurePath(results.graph.source.name).name if named else "model.mc"
    command = ["ppl", "run", name, "--seed", str(results.seed)]
    for setting in results.settings.items():
        command += ["--set", "{}={}".format(*setting)]
    command += ["--samples", str(results.samples)] * (results.samples is not None)
    for plugin in results.no_plugins:
        command += ["--no-plugin", plugin]
    yield tag("pre", shlex.join(command))
    yield tag("p.quiet", ", ".join(f"{name} {v}" for name, v in results.versions.items()), ".")
    samplers = {
        f"{s['name']} ({s.get('package')} {s.get('version')})"
        for result in results
        for s in result.samplers.values()
    }
    yield tag("p.quiet", f"Samplers: {', '.join(sorted(samplers))}." * bool(samplers))
