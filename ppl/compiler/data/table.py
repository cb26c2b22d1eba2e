"""A whole table, without its title, header and row labels."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

import numpy as np

from ppl.compiler.data import sheets
from ppl.compiler.data.cells import numbers
from ppl.compiler.data.numerals import Cell, is_number, parse
from ppl.compiler.data.sheets import Row, Sheet
from ppl.errors import ModelError

_MISSING = re.compile(r"\W*|n/?a|nan|null|none|-?inf|[#=].*", re.IGNORECASE)


def read_table(path: Path) -> np.ndarray:
    sheet = _only_sheet(path)
    start, labelled = _start(sheet)
    rows = sheet.body(start, wide=len(sheet.rows[start].filled) > 1)
    above = sheet.rows[start - 1 : start]
    header = above if labelled or (above and len(above[0].filled) > 1) else []
    used = _used(header + rows)[labelled:]
    labels = _label_columns(rows)
    columns = [column for column in used if column not in labels] or used
    return numbers(sheet, rows, {column: sheets.letters(column) for column in columns})


def _label_columns(rows: list[Row]) -> set[int]:
    """Those that hold words and no number. Marks of a missing value are not words."""
    words, numeric = set(), set()
    for row in rows:
        for column, cell in enumerate(row.cells):
            if column not in numeric and is_number(cell):
                numeric.add(column)
            elif column not in numeric and not _MISSING.fullmatch(str(cell)):
                words.add(column)
    return words - numeric


def _only_sheet(path: Path) -> Sheet:
    if sheets.is_workbook(path):
        book = sheets.read_workbook(path)
    else:
        text = sheets.read_text(path)
        book = [sheets.split(path, text, sheets.delimiters(text)[0])]
    found = [sheet for sheet in book if any(map(_has_number, sheet.rows))]
    if not found:
        raise ModelError(f"{path.name} has no numbers")
    if len(found) > 1:
        choices = " or ".join(f'"{sheet.name}"' for sheet in found[:4])
        message = f"several sheets of {path.name} have numbers"
        raise ModelError(message, hint=f"name the sheet with the file: {choices}")
    return found[0]


def _start(sheet: Sheet) -> tuple[int, bool]:
    """The position of the first row of numbers, and whether a header marks a column of labels."""
    first = next(k for k, row in enumerate(sheet.rows) if _has_number(row))
    used = _used([row for row in sheet.rows if _has_number(row)])
    for position, row in enumerate(sheet.rows[:-1]):
        if row.cell(used[-1]) == "":
            continue  # a title, or else a row that will be reported as incomplete
        below = sheet.rows[position + 1]
        corner, *labels = (row.cell(column) for column in used)
        if not _has_number(row):
            if len(used) == 1 and position + 1 < first:
                continue
        elif is_number(corner) or not _counts(labels):
            break
        elif corner != "" and below.cell(used[0]) != labels[0]:
            if 1900 <= (parse(labels[0], ".") or 0) <= 2200:
                problem = "these years could be a header or a row of data"
                hint = "empty this cell to make them a header"
                raise sheet.error(row, sheets.letters(used[0]), problem, hint)
            break
        return position + 1, len(used) > 1 and (corner == "" or _has_number(row))
    return first, False


def _counts(labels: list[Cell]) -> bool:
    """Whether these are consecutive whole numbers, as numeric labels are."""
    values = [parse(label, ".") for label in labels]
    return len(values) > 1 and all(
        a is not None and a % 1 == 0 and b == a + 1 for a, b in itertools.pairwise(values)
    )


def _has_number(row: Row) -> bool:
    return any(map(is_number, row.cells))


def _used(rows: list[Row]) -> list[int]:
    return sorted({k for row in rows for k, cell in enumerate(row.cells) if cell != ""})
