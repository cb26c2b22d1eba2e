"""Rows that sum the data above them, and must not be read as more of it."""

from __future__ import annotations

import re

import numpy as np

from ppl.compiler.data.numerals import is_number
from ppl.compiler.data.sheets import Row, Sheet
from ppl.errors import ModelError

_WORD = re.compile(r"total|\bsum(me|a)?\b|gesamt|overall", re.IGNORECASE)
_ROUNDING = 0.005


def refuse_total(sheet: Sheet, rows: list[Row], values: np.ndarray) -> None:
    """A last row that equals the sum of the others is a total, unless chance could explain it."""
    if len(rows) < 3:
        return
    above, last = values[:-1], values[-1]
    with np.errstate(all="ignore"):
        miss = abs(above.sum(axis=0) / last - 1)
        doubling = np.allclose(last, 2 * above[-1], atol=0)
    if _stands_out(rows):
        total = (miss < _ROUNDING).any()
    else:  # 1, 2, 3 is honest, and so are weights that end in a half
        precise = any(float(f"{x:.2g}") != x for x in last)
        terms = np.count_nonzero(above, axis=0).max()
        total = (miss < 1e-9).all() and precise and terms > 2 and not doubling
    if total:
        message = f"{sheet.name}, row {rows[-1].number} looks like a total of the rows above it"
        raise ModelError(message, hint="delete that row, or move it up if it is data")


def _stands_out(rows: list[Row]) -> bool:
    """Whether the last row alone is called a total, lacks a first cell, or follows a gap."""
    *others, last = rows
    first = next(k for k, cell in enumerate(others[0].cells) if cell != "")
    unbroken = others[-1].number - others[0].number == len(others) - 1
    return (
        (_says_total(last) and not _says_total(others[-1]))
        or (last.cell(first) == "" and all(row.cell(first) != "" for row in others))
        or (unbroken and last.number > others[-1].number + 1)
    )


def _says_total(row: Row) -> bool:
    return any(_WORD.search(str(cell)) for cell in row.filled if not is_number(cell))
