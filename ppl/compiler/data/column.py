"""One column, found by its header."""

from __future__ import annotations

import itertools
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppl.compiler.data import sheets
from ppl.compiler.data.cells import numbers
from ppl.compiler.data.numerals import Cell, is_number
from ppl.compiler.data.sheets import Row, Sheet
from ppl.errors import ModelError, did_you_mean

_HEADER_ROWS = 200


class Header(NamedTuple):
    """A position in `sheet.rows`, and the columns there that have the wanted name."""

    sheet: Sheet
    position: int
    columns: list[int]

    @property
    def row(self) -> Row:
        return self.sheet.rows[self.position]


def read_column(path: Path, name: str) -> np.ndarray:
    header = _in_workbook(path, name) if sheets.is_workbook(path) else _in_text(path, name)
    sheet, (column, *others) = header.sheet, header.columns
    if others:
        places = " and ".join(map(sheets.letters, header.columns[:2]))
        message = f"{sheet.name} has two columns `{name}`: {places} in row {header.row.number}"
        raise ModelError(message, hint="rename one of them")
    wide = len(header.row.filled) > 1
    rows = sheet.body(header.position + 1, wide)
    if not rows:
        raise ModelError(f"{sheet.name} has no rows under the header `{name}`")
    title = f"`{header.row.cells[column]}`"
    if sheet.delimiter:
        _check_widths(header, rows, title)
    if not wide:
        _check_gaps(sheet, rows, title)
    return numbers(sheet, rows, {column: title})[:, 0]


def _in_workbook(path: Path, name: str) -> Header:
    book = sheets.read_workbook(path)
    found = [header for sheet in book if (header := _find(sheet, name))]
    if len(found) > 1:
        choices = " or ".join(f'"{header.sheet.name}"' for header in found[:4])
        message = f"several sheets of {path.name} have a column `{name}`"
        raise ModelError(message, hint=f"name the sheet with the file: {choices}")
    if not found:
        raise _missing(path, name, book)
    return found[0]


def _in_text(path: Path, name: str) -> Header:
    text = sheets.read_text(path)
    best, *others = sheets.delimiters(text)
    sheet = sheets.split(path, text, best)
    header = _find(sheet, name)
    for delimiter in dict.fromkeys([*others, sheets.UNSPLIT]):
        try:
            header = header or _find(sheets.split(path, text, delimiter), name)
        except ModelError:  # the quotes make no sense with this delimiter, so it is not the one
            continue
    if not header:
        raise _missing(path, name, [sheet])
    if len(header.row.cells) == 1 and header.sheet.delimiter != sheets.UNSPLIT:
        return _find(sheets.split(path, text, sheets.UNSPLIT), name) or header
    return header


def _find(sheet: Sheet, name: str) -> Header | None:
    """The last row with this name before numbers begin under it: a title can have it too."""
    header, wanted = None, _key(name)
    for position, row in enumerate(sheet.rows[:_HEADER_ROWS]):
        if header and is_number(row.cell(header.columns[0])):
            break
        alike = [k for k, cell in enumerate(row.cells) if cell != "" and _key(cell) == wanted]
        if alike:
            header = Header(sheet, position, [k for k in alike if row.cells[k] == name] or alike)
    return header


def _key(cell: Cell) -> str:
    text = cell if isinstance(cell, str) else f"{cell:.15g}"
    text = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    return " ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split())


def _check_widths(header: Header, rows: list[Row], title: str) -> None:
    """A delimiter inside an unquoted cell would shift the numbers after it."""
    width, sizes = len(header.row.cells), {len(row.cells) for row in rows}
    for row in rows if max(sizes) > width else ():
        if any(row.cells[width:]) or len(row.cells) > max(width, min(sizes)):
            problem = f"the row has {len(row.cells)} cells, and the header has {width}"
            hint = f"put quotes around any cell with a `{header.sheet.delimiter}` in it"
            raise header.sheet.error(row, title, problem, hint)


def _check_gaps(sheet: Sheet, rows: list[Row], title: str) -> None:
    """With one column, an empty row between numbers is a blank cell, unless all are spaced so."""
    steps = [after.number - before.number for before, after in itertools.pairwise(rows)]
    if len(steps) > 2 and len(set(steps)) == 1:
        return
    for row, step in zip(rows, steps, strict=False):
        if step > 1:
            numbers(sheet, [Row(row.number + 1, [])], {0: title})


def _missing(path: Path, name: str, book: list[Sheet]) -> ModelError:
    names: list[str] = []
    for sheet in book:
        texts = [[str(c) for c in row.filled if not is_number(c)] for row in sheet.rows[:20]]
        widest = max([[], *texts], key=len)
        names += widest
    listed = ", ".join(f"`{text[:40]}`" for text in names[:12]) + ", …" * (len(names) > 12)
    known = f"its columns are {listed}" if names else "it has no header: leave the column out"
    if not any(sheet.rows for sheet in book):
        return ModelError(f"{path.name} is empty")
    hint = did_you_mean(name, names[:1000]) or known
    return ModelError(f"{path.name} has no column `{name}`", hint=hint)
