"""The report's charts, as inline SVG. Their words stay text, so the browser's fonts draw them."""

from __future__ import annotations

import functools
import html
import io
import itertools
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec

import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ppl.errors import printable
from ppl.estimation.results import Description, Estimate, Histogram, Number, Sensitivity
from ppl.graph.point import Point
from ppl.output.markup import Html
from ppl.output.rounding import digits_to_show, finite, percent, plain
from ppl.output.tables import BASE, Section, level

_P = ParamSpec("_P")
_COLOURS = ["#2563a8", "#d9730d", "#2a8c6a", "#a2478f", "#8a6d1d", "#5f6b7a"]
_BLUE, _ORANGE = _COLOURS[:2]
_PALE, _GREY = "#b4cbe6", "#5f6b7a"
_MOST_ROWS = 15
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ppl",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab3be",
    "axes.labelcolor": _GREY,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.axisbelow": True,
    "xtick.color": _GREY,
    "ytick.color": _GREY,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
}


def _chart(
    title: str, width: float = 4.5, height: float = 2.7
) -> Callable[[Callable[Concatenate[Axes, _P], None]], Callable[_P, Html]]:
    """Turns a function that draws on axes into one that returns the picture."""

    def decorate(draw: Callable[Concatenate[Axes, _P], None]) -> Callable[_P, Html]:
        @functools.wraps(draw)
        def picture(*args: _P.args, **kwargs: _P.kwargs) -> Html:
            # The warnings are about glyphs that Matplotlib lacks and a browser has.
            with (
                matplotlib.style.context(["default", _STYLE]),
                warnings.catch_warnings(action="ignore"),
            ):
                figure = Figure((width, height), layout="constrained")
                axes = figure.add_subplot(title=title)
                for axis in (axes.xaxis, axes.yaxis):
                    axis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10]))
                    axis.set_major_formatter(_tick)
                draw(axes, *args, **kwargs)
                _thin_ticks(axes)
                text = io.StringIO()
                unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
                figure.savefig(text, format="svg", metadata=unsigned, transparent=True)
            label = html.escape(title or "density")
            return Html(
                f'<svg role="img" aria-label="{label}"{text.getvalue().split("<svg", 1)[1]}'
            )

        return picture

    return decorate


def _thin_ticks(axes: Axes) -> None:
    """Long labels, as of a narrow range far from zero, need more room each."""
    locator = axes.xaxis.get_major_locator()
    longest = max(map(len, map(_tick, locator())), default=0)
    if isinstance(locator, ticker.MaxNLocator) and longest > 6:
        locator.set_params(nbins=max(40 // (longest + 2), 2))


def _tick(x: float, _: object = None) -> str:
    for size, letter in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(x) < 1000 * size and x % (size / 100) == 0:
            return plain(x / size, 12) + letter
    return plain(x, 14)


def _short(text: str) -> str:
    return printable(text if len(text) <= 24 else f"{text[:23]}…")


def _logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    steps = (1,) if high > 1000 * low else (1, 3) if high > 10 * low else (1, 2, 3, 5, 7)
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
    axes.xaxis.set_major_formatter(_tick)
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def _in_percent(axis: Any) -> None:
    axis.set_major_formatter(lambda share, _: percent(share))


def _legend(axes: Axes, marks: Sequence[Any], labels: Sequence[str]) -> None:
    axes.figure.legend(marks, list(map(_short, labels)), loc="outside lower center", ncols=3)


def _floats(numbers: Sequence[Number | Estimate | None], field: str) -> np.ndarray:
    return np.array([number and getattr(number, field) for number in numbers], dtype=float)


def _errors(numbers: Sequence[Number | Estimate | None]) -> np.ndarray:
    value, low, high = (_floats(numbers, field) for field in ("value", "low", "high"))
    return np.nan_to_num(np.maximum([value - low, high - value], 0), posinf=0)


@_chart("Distribution")
def histogram(axes: Axes, row: Sequence[Description]) -> None:
    """The base as bars, darker in its coverage interval, and each scenario as an outline."""
    base, first = row[0].histogram, row[0]
    low, high = _floats([first.symmetric.get("from"), first.symmetric.get("to")], "value")
    if base.edges is None:
        centres = np.array(base.values)
        widths: Any = 0.8 * (np.diff(centres).min() if len(centres) > 1 else 1)
        axes.set_ylabel("probability")
    else:
        widths = np.diff(base.edges)
        centres = base.edges[:-1] + widths / 2
        axes.set_ylabel("probability of each bar")
    colours = np.where(
        (centres < low) | (centres > high), _PALE, _BLUE if len(row) == 1 else "#7ba4d1"
    )
    edge = "white" if base.edges else colours
    marks = [axes.bar(centres, base.probabilities, widths, color=colours, ec=edge, lw=0.4)]
    for other, colour in zip(row[1:], _COLOURS[1:], strict=False):
        marks.append(_outline(axes, other.histogram, base, colour))
    if base.logarithmic:
        _logarithmic(axes)
    outside = base.below + base.above
    beyond = f"; {percent(outside, 2)} is off the chart" if outside >= 0.0005 else ""
    axes.set_xlabel(f"darker: the central {level(first)}{beyond}")
    axes.grid(axis="y")
    _in_percent(axes.yaxis)
    if len(row) > 1:
        _legend(axes, marks, [d.scenario or BASE for d in row[: len(marks)]])


def _outline(axes: Axes, other: Histogram, base: Histogram, colour: str) -> Any:
    if other.edges is None:
        return axes.plot(other.values or [], other.probabilities, "o", color=colour, ms=3)[0]
    scale = 1.0
    if base.edges is not None:  # heights are comparable only for bins of equal width
        warp: Any = np.log if base.logarithmic else np.asarray
        scale = np.median(np.diff(warp(base.edges))) / np.diff(warp(other.edges))
    return axes.stairs(np.array(other.probabilities) * scale, other.edges, color=colour, lw=1.3)


@_chart("Chance of at most this value")
def cumulative(axes: Axes, row: Sequence[Description]) -> None:
    marks = []
    for description, colour in zip(row, _COLOURS, strict=False):
        x, share = np.array(description.cumulative).reshape(-1, 2).T
        steps = "default" if description.histogram.values is None else "steps-post"
        marks += axes.plot(x, share, color=colour, drawstyle=steps)
    ends = [x for d in row for x in d.histogram.edges or ()]
    if ends and min(ends) < max(ends):
        axes.set_xlim(min(ends), max(ends))
    if ends and row[0].histogram.logarithmic and min(ends) > 0:
        _logarithmic(axes)
    if len(row) > 1:
        _legend(axes, marks, [d.scenario or BASE for d in row[: len(marks)]])
    for key in ("10", "50", "90") if len(row) == 1 else ():
        value = row[0].percentiles.get(key, Number(None)).value
        if finite(value):
            place = (value, int(key) / 100)
            axes.plot(*place, "o", color=_BLUE, ms=4)
            low, high = axes.get_xlim()
            gap = value if axes.get_xscale() == "log" else (high - low) / 10
            label = f"P{key} {plain(value, digits_to_show(gap, value))}"
            axes.annotate(label, place, (7, -9), textcoords="offset points")
    axes.set_ylim(0, 1.02)
    axes.set_xlabel(_short(row[0].label))
    axes.grid()
    _in_percent(axes.yaxis)


@_chart("Convergence", height=2.1)
def convergence(axes: Axes, estimate: Estimate) -> None:
    counts, numbers = zip(*estimate.history, strict=True)
    value, low, high = (_floats(numbers, field) for field in ("value", "low", "high"))
    axes.fill_between(counts, low, high, color=_PALE, alpha=0.7, lw=0)
    axes.plot(counts, value, "o-", color=_BLUE, ms=3)
    _logarithmic(axes)
    axes.set_xlabel(f"samples; the band is the {level(estimate)} interval")


@_chart("Difference from base", height=2.1)
def differences(axes: Axes, row: Sequence[Estimate]) -> None:
    shown = row[1 : _MOST_ROWS + 1]
    numbers = [estimate.difference for estimate in shown]
    places = _rows(axes, [estimate.scenario or "" for estimate in shown])
    axes.barh(places, _floats(numbers, "value"), 0.55, xerr=_errors(numbers), color=_BLUE)
    axes.axvline(0, color=_GREY, lw=0.8)
    axes.locator_params(axis="x", nbins=5)


@_chart("Estimates and their intervals", width=5.4, height=2.6)
def curve(axes: Axes, section: Section) -> None:
    indices = [row[0].label.removeprefix(section.title).strip("[]") for row in section.rows]
    numeric = all(index.removeprefix("-").isdecimal() for index in indices)
    x = np.array(indices, dtype=float) if numeric else np.arange(1, len(indices) + 1)
    marks, columns = [], list(itertools.zip_longest(*section.rows))[: len(_COLOURS)]
    for column, colour in zip(columns, _COLOURS, strict=False):
        band = _floats(column, "low"), _floats(column, "high")
        axes.fill_between(x, *band, color=colour, alpha=0.2, lw=0)
        marks += axes.plot(x, _floats(column, "value"), "o-", color=colour, ms=3 * (len(x) < 50))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(8, integer=True))
    axes.grid(axis="y")
    if len(marks) > 1:
        _legend(axes, marks, [column[0].scenario or BASE for column in columns])


@_chart("Share of the variance")
def indices(axes: Axes, result: Sensitivity) -> None:
    names = list(result.total)[:_MOST_ROWS]
    places, totals = _rows(axes, names), [result.total[name] for name in names]
    firsts = _floats([result.first.get(name) for name in names], "value")
    total = axes.barh(places, _floats(totals, "value"), 0.65, xerr=_errors(totals), color=_PALE)
    first = axes.barh(places, np.maximum(firsts, 0), 0.65, color=_BLUE)
    axes.set_xlim(0)
    _in_percent(axes.xaxis)
    _legend(axes, [first, total], ["alone", "with other inputs"])


@_chart("Rank correlation")
def tornado(axes: Axes, result: Sensitivity) -> None:
    names = list(result.total)[:_MOST_ROWS]
    places, numbers = _rows(axes, names), [result.rank.get(name) for name in names]
    values = np.nan_to_num(_floats(numbers, "value"))
    lowers = axes.barh(places, np.minimum(values, 0), 0.65, color=_ORANGE)
    raises = axes.barh(places, np.maximum(values, 0), 0.65, color=_BLUE)
    axes.errorbar(values, places, xerr=_errors(numbers), fmt="none", color="black")
    axes.axvline(0, color=_GREY, lw=0.8)
    axes.set_xlim(-1, 1)
    _legend(axes, [lowers, raises], ["more gives less", "more gives more"])


def _rows(axes: Axes, names: Sequence[str]) -> np.ndarray:
    places = np.arange(len(names))
    axes.figure.set_size_inches(4.5, 1.1 + 0.26 * max(len(names), 2))  # type: ignore[union-attr]
    axes.set_yticks(places, list(map(_short, names)), color="#1c2430")
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines.left.set_visible(False)
    axes.grid(axis="x")
    return places


@_chart("", width=1.9, height=0.62)
def density(axes: Axes, law: Any) -> None:
    """A small picture of a law with constant parameters, out to its far percentiles."""
    levels = np.linspace(0.001, 0.999, 201)
    x = np.asarray(law.quantile(Point(levels, 1 - levels)))
    if x[-1] - x[0] > 12 * (x[180] - x[20]) > 0:
        x = x[4:-4]  # a heavy tail would leave the body a sliver
    if law.discrete or x[0] == x[-1]:
        values, masses = law.outcomes or (np.unique(x), np.exp(law.logpdf(np.unique(x))))
        shown = np.flatnonzero((x[0] <= values) & (values <= x[-1]))
        shown = shown[np.argsort(-masses[shown])[:200]]
        axes.vlines(values[shown], 0, masses[shown], _BLUE, lw=np.clip(70 / len(shown), 0.6, 5))
        axes.margins(x=0.1)
    else:
        # Mean heights between grid points stay finite at a pole, and show a point mass.
        grid = np.linspace(x[0], x[-1], 121)
        heights = np.diff([law.cdf(np.nextafter(grid[0], -np.inf)), *law.cdf(grid[1:])])
        centres = (grid[1:] + grid[:-1]) / 2
        axes.fill_between(centres, heights, color=_PALE, lw=0)
        axes.plot(centres, heights, color=_BLUE, lw=1)
    labels = [plain(end, digits_to_show(x[-1] - x[0], end, 3)) for end in (x[0], x[-1])]
    if max(map(len, labels)) > 9:  # too long to stand side by side
        axes.set_xticks([(x[0] + x[-1]) / 2], [f"width {plain(x[-1] - x[0], 2)}"], size=8)
    else:
        axes.set_xticks([x[0], x[-1]], labels, size=8)
    axes.tick_params(length=2, pad=1)
    axes.set_ylim(0)
    axes.yaxis.set_visible(False)
    axes.spines.left.set_visible(False)
    axes.figure.set_layout_engine(None)  # type: ignore[union-attr]
    axes.set_position((0.14, 0.3, 0.72, 0.66))
