"""Results as text, about 80 columns wide."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from ppl.errors import printable, width
from ppl.estimation.results import Description, Estimate, Histogram, Input, Result, Sensitivity
from ppl.output import tables
from ppl.output.rounding import digits_to_show, percent, plain, rough, style
from ppl.output.tables import Section, Table

_WIDTH = 88
_COLUMN = 60  # a longer cell overflows, rather than widen every row
_MOST_BARS = 25
_BAR = 40
_TORNADO = 12


def run_text(
    results: Sequence[Result], inputs: Sequence[Input], origins: list[str], seed: int
) -> str:
    paragraphs = [origins, _inputs(inputs), *map(_section, tables.sections(results))]
    if not results:
        paragraphs.append(["The model asks nothing. Add a query, such as `estimate E[x]`."])
    return text([*paragraphs, [f"seed {seed}"]])


def text(paragraphs: Iterable[Iterable[str]]) -> str:
    """Paragraphs of lines, made safe to print."""
    joined = ("\n".join(printable(line).rstrip() for line in lines) for lines in paragraphs)
    return "\n\n".join(filter(None, joined))


def table_lines(table: Table, indent: str = "  ") -> list[str]:
    """Words align left and numbers right, or on their ± if they have one."""
    rows = [table.header, *table.rows]
    columns = []
    for position, (title, *cells) in enumerate(itertools.zip_longest(*rows, fillvalue="")):
        left = position < table.words
        cells = [title, *(cells if left else _on_sign(cells))]
        size = max(size for size in [0, *map(width, cells)] if size <= _COLUMN)
        gaps = [" " * (size - width(cell)) for cell in cells]
        columns.append([c + g if left else g + c for c, g in zip(cells, gaps, strict=True)])
    lines = [indent + "   ".join(row) for row in zip(*columns, strict=True)]
    return lines if any(table.header) else lines[1:]


def wrapped(sentence: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        sentence,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def _on_sign(cells: list[str]) -> list[str]:
    errors = ["".join(cell.partition(" ± ")[1:]) for cell in cells]
    size = max(map(len, errors), default=0)
    return [cell + " " * (size - len(error)) for cell, error in zip(cells, errors, strict=True)]


def _inputs(inputs: Sequence[Input]) -> list[str]:
    return table_lines(tables.inputs_table(inputs), "") if inputs else []


def _section(section: Section) -> Iterator[str]:
    first = section.first
    if isinstance(first, Estimate):
        yield from _estimates(section)
    else:
        yield f"{first.kind} {section.title}" + _flags(section)
        yield f"  ± at {tables.level(first)}, {tables.effort(section)}"
    for flag, note in tables.remarks(section):
        yield from wrapped(f"{flag}: {note}")
    if isinstance(first, Description):
        for row in tables.described(section):
            yield from ["", *table_lines(tables.description_table(row))]
    for result in section.results:
        title, lines = _detail(result)
        if lines:
            title = section.heading(title, result)
            yield from ["", *[f"  {title}"] * bool(title), *lines]


def _detail(result: Result) -> tuple[str, list[str]]:
    if isinstance(result, Description) and result.scenario is None:
        return "", _histogram(result.histogram)
    if isinstance(result, Sensitivity):
        return "", _tornado(result)
    if isinstance(result, Estimate) and (regions := tables.regions_table(result)).rows:
        return "Where it happens", table_lines(regions)
    return "", []


def _flags(section: Section) -> str:
    flags = dict.fromkeys(r.status for r in section.results if r.status != "ok")
    return "".join(f"   [{flag}]" for flag in flags)


def _estimates(section: Section) -> Iterator[str]:
    first = section.first
    if section.single:
        yield " ".join([first.label, *tables.answer(first)]) + _flags(section)
        yield "  " + ", ".join(filter(None, [tables.claim(first), tables.effort(section)]))
    else:
        yield section.title + _flags(section)
        yield from table_lines(tables.estimates_table(section))
        yield f"  ± at {tables.level(first)}, {tables.effort(section)}"


def _histogram(histogram: Histogram) -> list[str]:
    bars = _bars(histogram)
    tallest = max((share for _, share in bars), default=0.0)
    if not tallest > 0:
        return []
    rows = [[label, percent(share, 2)] for label, share in bars]
    lines = table_lines(Table(["", ""], rows, words=0))
    drawn = [
        f"{line}  {_bar(_BAR * s / tallest)}" for line, (_, s) in zip(lines, bars, strict=True)
    ]
    return drawn + ["  (bins of equal ratio)"] * histogram.logarithmic


def _bars(histogram: Histogram) -> list[tuple[str, float]]:
    """Few enough bars to take in at a glance, and one each for what lies beyond them."""
    shares = histogram.probabilities
    if not shares:
        return []
    if histogram.values is not None:
        step = 1 if len(shares) <= 2 * _MOST_BARS else -(-len(shares) // _MOST_BARS)
        gap = min((b - a for a, b in itertools.pairwise(histogram.values)), default=None)
        ends = [plain(value, digits_to_show(gap, value, 8)) for value in histogram.values]
        groups = [ends[k : k + step] for k in range(0, len(ends), step)]
        labels = [" to ".join(dict.fromkeys([group[0], group[-1]])) for group in groups]
    else:
        assert histogram.edges is not None
        step = -(-len(shares) // _MOST_BARS)
        ends = _edges(histogram.edges[::step], histogram.logarithmic)
        size = max(map(len, ends))
        labels = [f"{low} to {high:>{size}}" for low, high in itertools.pairwise(ends)]
    bars = [(label, sum(shares[k * step : (k + 1) * step])) for k, label in enumerate(labels)]
    below = [(f"below {ends[0]}", histogram.below)] * bool(histogram.below)
    above = histogram.above + sum(shares[len(bars) * step :])
    return below + bars + [(f"above {ends[-1]}", above)] * bool(above)


def _edges(edges: list[float], logarithmic: bool) -> list[str]:
    gap = edges[1] - edges[0]
    if logarithmic or not gap > 0:
        return [rough(edge) for edge in edges]
    write = style(max(abs(edges[0]), abs(edges[-1])), gap)
    return [write(edge) for edge in edges]


def _bar(length: float) -> str:
    cells, eighths = divmod(round(8 * length), 8)
    return "█" * cells + " ▏▎▍▌▋▊▉"[eighths]


def _tornado(result: Sensitivity) -> list[str]:
    """Bars of total index, solid for the first-order part, on the side that the input pushes."""
    if not result.total:
        return []
    longest = max(max(number.value or 0.0 for number in result.total.values()), 1e-12)
    bars = []
    for name, total in result.total.items():
        size = round(_TORNADO * max(total.value or 0.0, 0.0) / longest)
        solid = min(round(_TORNADO * max(result.first[name].value or 0.0, 0.0) / longest), size)
        bar = "█" * solid + "░" * (size - solid)
        lowers = tables.direction(result, name) < 0
        bars.append((bar[::-1], "") if lowers else ("", bar))
    left = max(len(bar) for bar, _ in bars)
    header, *lines = table_lines(tables.sensitivity_table(result))
    drawn = [f"{line}  {a:>{left}}│{b}" for line, (a, b) in zip(lines, bars, strict=True)]
    key = "  █ alone  ░ with other inputs" + "; left of │, more input gives less" * (left > 0)
    return [header, *drawn, key]
