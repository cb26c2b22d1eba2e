"""A progress bar for long runs."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TextIO

from ppl.errors import printable

_PATIENCE = 1.0
_REFRESH = 0.1
_CELLS = 24
_LABEL = 20


class Progress:
    """Shows nothing for the first second or outside a terminal, and leaves nothing behind."""

    def __init__(self, stream: TextIO, clock: Callable[[], float] = time.monotonic) -> None:
        self._stream, self._clock, self._shown = stream, clock, False
        self._due = clock() + _PATIENCE if stream.isatty() else float("inf")

    def __call__(self, label: str, fraction: float) -> None:
        if self._clock() < self._due:
            return
        self._due, self._shown = self._clock() + _REFRESH, True
        fraction = min(1.0, max(0.0, fraction))
        bar = ("█" * int(_CELLS * fraction)).ljust(_CELLS, "·")
        self._draw(f"{bar} {fraction:4.0%}  {printable(label)[:_LABEL]}")

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._draw("")

    def _draw(self, line: str) -> None:
        # Spaces erase on every terminal; a label's characters can be two cells wide.
        self._stream.write(f"\r{'':{_CELLS + 7 + 2 * _LABEL}}\r{line}")
        self._stream.flush()
