"""A block of a sheet's cells as numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from ppl.compiler.data.numerals import MARKS, Cell, is_number, parse, witnesses
from ppl.compiler.data.sheets import SUMMARY, Row, Sheet
from ppl.compiler.data.totals import refuse_total
from ppl.errors import ModelError

_NAMES = {".": "point", ",": "comma"}
_POINT_CURRENCY = re.compile(r"[-+( ]*(US|[AC])?[$£¥₹₩]")


def numbers(sheet: Sheet, rows: list[Row], columns: Mapping[int, str]) -> np.ndarray:
    """A matrix of `rows` by `columns`, which maps each position to what messages call it."""
    last = max(columns)
    # A short row is sure to be an error, so nothing after it is looked at.
    short = next((k for k, row in enumerate(rows) if len(row.cells) <= last), len(rows))
    cells = [row.cell(column) for row in rows[: short + 1] for column in columns]

    def error(position: int, problem: str, hint: str) -> ModelError:
        row, column = divmod(position, len(columns))
        return sheet.error(rows[row], list(columns.values())[column], problem, hint)

    readings = {mark: _read(cells, mark) for mark in MARKS}
    fitting = [mark for mark in MARKS if len(readings[mark]) == len(cells)]
    if not fitting:
        mark = max(MARKS, key=lambda mark: len(readings[mark]))
        position = len(readings[mark])
        raise error(position, *_fault(cells[position], mark))
    point, comma = readings.values()
    if len(fitting) == 2 and point != comma:
        differing = [k for k in range(len(cells)) if point[k] != comma[k]]
        fitting = _likely_marks(sheet, rows, [cells[k] for k in differing])
        if len(fitting) != 1:
            k = differing[0]
            small, large = sorted((point[k], comma[k]), key=abs)
            problem = f"`{cells[k]}` is ambiguous: it could be {small:.15g} or {large:.15g}"
            hint = "drop thousands separators, or show one more decimal, or save the file as .xlsx"
            raise error(k, problem, hint)
    values = np.array(readings[fitting[0]]).reshape(len(rows), len(columns))
    refuse_total(sheet, rows, values)
    return values


def _read(cells: list[Cell], mark: str) -> list[float]:
    """The numbers before the first cell that is not one."""
    values = []
    for cell in cells:
        value = parse(cell, mark)
        if value is None:
            break
        values.append(value)
    return values


def _likely_marks(sheet: Sheet, rows: list[Row], doubtful: list[Cell]) -> list[str]:
    """The decimal marks that the rest of the file allows, for cells such as `1.234`."""
    pointed = not any("," in str(cell) for cell in doubtful)
    priced = all(_POINT_CURRENCY.match(str(cell)) for cell in doubtful)
    seen = witnesses(cell for row in rows for cell in row.cells)
    # Semicolons are the delimiter wherever a point may separate thousands.
    return list(seen) or (["."] if (pointed or priced) and sheet.delimiter != ";" else [])


def _fault(cell: Cell, mark: str) -> tuple[str, str]:
    if cell == "":
        return "the cell is blank", "fill it in, or delete its row"
    if cell == SUMMARY:
        return "its formula is a total of the rows above it", "delete that row"
    if is_number(cell):
        problem = f"`{cell}` does not fit the decimal {_NAMES[mark]} of the numbers before it"
        return problem, "use one decimal mark throughout"
    shown = str(cell) if len(str(cell)) <= 40 else f"{str(cell)[:40]}…"
    if shown.startswith("="):
        return f"`{shown}` is not a number", "open the file in a spreadsheet and save it again"
    return f"`{shown}` is not a number", "replace it with one, or delete its row"
