"""Errors in a model, with their place in its text."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

_EXCERPT_WIDTH = 120


@dataclass(frozen=True)
class Source:
    """A model's text, and the name that messages call it by."""

    name: str
    text: str = field(repr=False)


@dataclass(frozen=True)
class Span:
    """The characters `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def excerpt(self) -> str:
        """The source line, with carets under this span."""
        before = self.source.text[self.start - self.column + 1 : self.start]
        after = self.source.text[self.start : self.start + _EXCERPT_WIDTH].partition("\n")[0]
        if len(before) > _EXCERPT_WIDTH:
            before = "…" + before[-_EXCERPT_WIDTH // 2 :]
        before, marked = printable(before), printable(after[: self.end - self.start])
        gutter = f"{self.line:>4} | "
        carets = " " * width(before) + "^" * max(width(marked), 1)
        return f"{gutter}{before}{printable(after.rstrip())}\n{'| ':>{len(gutter)}}{carets}"


class ModelError(Exception):
    """The model or its data is wrong.

    Code that cannot see the model's text raises it without a span, and its caller adds one
    with `at`. `others` holds the further, independent errors of the same file.
    """

    def __init__(
        self,
        message: str,
        span: Span | None = None,
        hint: str | None = None,
        others: Sequence[ModelError] = (),
    ) -> None:
        super().__init__(message, span, hint, others)
        self.message, self.span, self.hint, self.others = message, span, hint, others

    def at(self, span: Span) -> ModelError:
        """This error, placed at `span` unless it already has a place."""
        self.span = self.span or span
        return self

    def __str__(self) -> str:
        place = (
            f"{self.span.source.name}:{self.span.line}:{self.span.column}: " if self.span else ""
        )
        lines = [printable(f"{place}error: {self.message}")]
        if self.span:
            lines.append(self.span.excerpt())
        if self.hint:
            lines.append("  help: " + "\n        ".join(map(printable, self.hint.split("\n"))))
        return "\n".join([*lines, *map(str, self.others)])


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """A hint naming the closest of `known`, if one is close."""
    import difflib

    spellings = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), spellings, n=1)
    return f"did you mean `{spellings[close[0]]}`?" if close else None


def printable(text: str) -> str:
    """Users' text with nothing left in it that a terminal would obey."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
