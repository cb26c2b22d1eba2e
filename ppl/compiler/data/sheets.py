"""Files as rows of cells."""

from __future__ import annotations

import csv
import io
import itertools
import re
import stat
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ppl.compiler.data.numerals import Cell, is_number
from ppl.errors import ModelError, did_you_mean

MOST_BYTES = 100_000_000
MOST_CELLS = 10_000_000
MOST_ROWS = 2_000_000
UNSPLIT = "\x1f"
"""The delimiter of a file with one column, where a comma can only be part of a number."""

SUMMARY = "=(a total)"
"""Stands for a workbook's cell whose formula sums or averages the cells above it."""

_SUMMING = re.compile(
    r"(?:SUM|AVERAGE|SUBTOTAL)\((?:\d+, ?)?\$?([A-Z]+)\$?(\d+):\$?\1\$?(\d+)\)", re.ASCII
)
_DELIMITERS = "\t;|,"
_SAMPLE = 20_000
_NOTE = re.compile(r"#|\*|(sources?|notes?)\s*:", re.IGNORECASE)
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|totale|average):?", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    cells: list[Cell]

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty, numbered as a spreadsheet would. A workbook has no delimiter."""

    name: str
    rows: list[Row]
    delimiter: str | None = None

    def error(self, row: Row, column: str, problem: str, hint: str) -> ModelError:
        return ModelError(f"{self.name}, row {row.number}, column {column}: {problem}", hint=hint)

    def body(self, start: int, wide: bool) -> list[Row]:
        """The rows from position `start`, without the notes under the table."""
        end = cut = len(self.rows)
        while end > start + 1:
            row, before = self.rows[end - 1], self.rows[end - 2]
            text, *more = row.filled
            if more or not isinstance(text, str) or is_number(text):
                break
            end -= 1
            marked = _NOTE.match(text) and " " in text
            if (marked and cut == end + 1) or (wide and row.number > before.number + 1):
                cut = end
        rows = self.rows[start:cut]
        for label in rows[-1].filled if len(rows) > 1 else ():
            if _TOTAL.fullmatch(str(label)):
                message = f"{self.name}, row {rows[-1].number}: `{label}` looks like a summary"
                raise ModelError(message, hint="delete that row, or rename it if it is data")
        return rows


def letters(column: int) -> str:
    """A column's name in a spreadsheet: A for 0."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def is_workbook(path: Path) -> bool:
    return re.search(r"\.xls[xm](#|$)", path.name, re.IGNORECASE) is not None


def read_text(path: Path) -> str:
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip"):
        raise ModelError(f"cannot read {path.suffix} files", hint="save it as .xlsx or as CSV")
    content = _read(path)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"{path.name} is not UTF-8 text (line {line})"
        raise ModelError(message, hint="save it as “CSV UTF-8” or as .xlsx") from None
    if "\0" in text:
        message = f"{path.name} is not UTF-8 text: it has zero bytes"
        raise ModelError(message, hint="save it as “CSV UTF-8” or as .xlsx")
    return text


def delimiters(text: str) -> list[str]:
    """The delimiters that `text` may have, best first: the best splits off the most numbers."""
    if declared := re.match(r'"?sep=([\t;|,])', text):
        return [declared[1]]

    def numbers(delimiter: str) -> int:
        rows = _reader(text[:_SAMPLE], delimiter, strict=False)
        return sum(is_number(cell.strip()) for row in rows for cell in row)

    present = [delimiter for delimiter in _DELIMITERS if delimiter in text]
    return sorted(present, key=numbers, reverse=True) or [UNSPLIT]


def split(path: Path, text: str, delimiter: str) -> Sheet:
    if text.count(delimiter) > MOST_CELLS or text.count("\n") > MOST_ROWS:
        raise _too_many(path)
    read = itertools.count(1)
    try:
        rows = zip(_reader(text, delimiter, strict=True), read, strict=False)
        cells = ([cell.strip() for cell in row] for row, _ in rows)
        return Sheet(path.name, _numbered(path, cells), delimiter)
    except csv.Error as error:
        message = f"{path.name}, row {next(read)}: a quoted cell is malformed ({error})"
        raise ModelError(message, hint='close each " and double any " inside a cell') from None


def read_workbook(path: Path) -> list[Sheet]:
    """The visible sheets, or the one named as in `book.xlsx#Claims`."""
    name, *wanted = re.split(r"(?<=\.xls[xm])#", path.name, maxsplit=1, flags=re.IGNORECASE)
    path = path.with_name(name)
    content = _read(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            return list(_worksheets(path, content, wanted))
    except (ModelError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        message = f"{name} is not a readable workbook: {error}"
        raise ModelError(message, hint="save it again as .xlsx, without a password") from None


def _worksheets(path: Path, content: bytes, wanted: list[str]) -> Iterator[Sheet]:
    import zipfile

    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist) > MOST_BYTES:
        raise _too_large(path)
    written, saved = (
        openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)
        for values in (False, True)
    )
    titles = [sheet.title for sheet in saved.worksheets]
    if wanted and wanted[0] not in titles:
        hint = did_you_mean(wanted[0], titles) or f"its sheets are {', '.join(titles)}"
        raise ModelError(f"{path.name} has no sheet `{wanted[0]}`", hint=hint)
    for title in wanted or [s.title for s in saved.worksheets if s.sheet_state == "visible"]:
        yield Sheet(f"{path.name}#{title}", _numbered(path, _values(written[title], saved[title])))


def _values(written: Any, saved: Any) -> Iterator[list[Cell]]:
    """Formulas take their saved values, and one with none must not read as blank."""
    for sheet in (written, saved):
        sheet.reset_dimensions()  # the stated size is often wrong
    results, behind = saved.iter_rows(), 0
    for row in written.iter_rows():
        values = [cell.value for cell in row]
        if any(cell.data_type == "f" for cell in row):
            for k, cell in enumerate(next(itertools.islice(results, behind, None))):
                unsaved = row[k].data_type == "f" and cell.value is None and cell.data_type == "n"
                values[k] = "=(a formula with no saved value)" if unsaved else cell.value
                if row[k].data_type == "f" and _sums_above(row[k]):
                    values[k] = SUMMARY
            behind = 0
        else:
            behind += 1
        yield [
            "" if v is None else float(v) if type(v) in (int, float) else str(v).strip()
            for v in values
        ]


def _sums_above(cell: Any) -> bool:
    formula = str(cell.value).removeprefix("=").removeprefix("+")
    if span := _SUMMING.fullmatch(formula):
        return span[1] == cell.column_letter and int(span[2]) <= int(span[3]) < cell.row
    return formula.startswith("SUBTOTAL(") and "[" in formula  # the total row of an Excel table


def _reader(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _numbered(path: Path, rows: Iterable[list[Any]]) -> list[Row]:
    kept, cells = [], 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        if cells > MOST_CELLS or number > MOST_ROWS:
            raise _too_many(path)
        if row.count("") < len(row):
            kept.append(Row(number, row))
    return kept


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ModelError(f"{path} is not a regular file")
        if status.st_size > MOST_BYTES:
            raise _too_large(path)
        return path.read_bytes()
    except FileNotFoundError:
        near = did_you_mean(
            path.name, (p.name for p in itertools.islice(path.parent.glob("*"), 999))
        )
        hint = near or "a path starts from the model file's folder"
        raise ModelError(f"there is no file {path}", hint=hint) from None
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


_SMALLER = "keep only the columns needed, or pass an array with `data=` in Python"


def _too_large(path: Path) -> ModelError:
    limit = f"{MOST_BYTES // 10**6} MB"
    return ModelError(f"{path.name} holds more than the limit of {limit}", hint=_SMALLER)


def _too_many(path: Path) -> ModelError:
    limit = f"{MOST_CELLS:,} cells or {MOST_ROWS:,} rows"
    return ModelError(f"{path.name} has more than the limit of {limit}", hint=_SMALLER)
