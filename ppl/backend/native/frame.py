"""The frame: the array of 64-bit words through which Python and a kernel exchange everything."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ppl.errors import ModelError, Span
from ppl.graph.node import Table

ROW = 16
"""Rows of a table up to this long are loaded together."""


class Word(enum.IntEnum):
    """The words that every frame starts with."""

    START = 0
    COUNT = enum.auto()
    KEEP = enum.auto()  # All ones, or zero to write each vector of columns over the last.
    COLUMNS = enum.auto()
    COLUMN_STRIDE = enum.auto()
    GIVEN = enum.auto()
    GIVEN_STRIDE = enum.auto()
    GIVEN_LAST_ROW = enum.auto()
    TOTALS = enum.auto()
    WORK = enum.auto()
    INNER_PASSES = enum.auto()
    UNDEFINED = enum.auto()


class Store(NamedTuple):
    """Scratch for arrays that grow together: a record or a pack, and its sorted copies.

    `word` has the last position there is room for, and each of `pointers` an array's address.
    """

    word: int
    pointers: list[int]
    length: int
    span: Span | None


@dataclass
class Layout:
    """What a kernel's further words hold.

    A table has two: its address and its last index. A kernel returns 0, or 1 + a position in
    `exits`: an error to raise, or a store to enlarge before running the block again.
    """

    size: int = len(Word)
    reads_given: bool = False
    parameters: dict[tuple[str, str], int] = field(default_factory=dict)
    tables: dict[Table, int] = field(default_factory=dict)
    stores: list[Store] = field(default_factory=list)
    exits: list[Callable[[], ModelError] | Store] = field(default_factory=list)

    def reserve(self, words: int = 1) -> int:
        self.size += words
        return self.size - words
