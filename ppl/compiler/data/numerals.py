"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import TypeAlias

Cell: TypeAlias = str | float
"""Stripped text, or a workbook's number."""

MARKS = ".,"
_LONGEST = 400
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_CURRENCY = r"(?:(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY)"
_DRESSED = re.compile(
    rf"'?(?P<before>[-+]?) ?{_CURRENCY}? ?(?P<sign>[-+(]?) ?{_CURRENCY}? ?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.,])?)(?P<power>[eE][-+]?[0-9]+)?"
    rf" ?(?:(?P<percent>%)|{_CURRENCY})? ?(?P<after>[-)]?) ?{_CURRENCY}?"
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} ?-|- ?{_CURRENCY}")
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{other}' ])(?:[0-9]{{3}}(?P=gap))*[0-9]{{3}}"
        rf"|[1-9][0-9]?,(?:[0-9]{{2}},)+[0-9]{{3}})(?:[{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, other in (".,", ",.")
}
_SIGN_PATTERNS = {("", "", ""): 1, ("+", "", ""): 1, ("", "+", ""): 1}
_SIGN_PATTERNS |= dict.fromkeys([("-", "", ""), ("", "-", ""), ("", "", "-"), ("", "(", ")")], -1)


def parse(cell: Cell, mark: str) -> float | None:
    """The finite number that a cell holds if `mark` is the decimal mark, or None."""
    if isinstance(cell, str):
        try:
            if "_" in cell or (mark == "," and "." in cell):
                raise ValueError
            value = float(cell if mark == "." else cell.replace(",", "."))
        except ValueError:
            value = _undress(cell, mark)
    else:
        value = cell
    return value if math.isfinite(value) else None


def _undress(text: str, mark: str) -> float:
    """Reads past grouping, currency, per cent and accountants' signs; NaN if that is not enough."""
    if len(text) > _LONGEST:
        return math.nan
    if not text.isascii():
        text = "".join(" " if unicodedata.category(c) == "Zs" else c for c in text)
    text = " ".join(text.translate(_SIGNS).split())
    if _ACCOUNTING_ZERO.fullmatch(text):
        return 0.0
    dressed = _DRESSED.fullmatch(text)
    digits = dressed and _DIGITS[mark].fullmatch(dressed["digits"])
    if not (dressed and digits):
        return math.nan
    sign = _SIGN_PATTERNS.get((dressed["before"], dressed["sign"], dressed["after"]), math.nan)
    power = int((dressed["power"] or "e0")[1:]) - 2 * bool(dressed["percent"])
    whole = re.sub("[^0-9]", "", digits["whole"])
    return sign * float(f"{whole}.{digits['fraction'] or 0}e{power}")


def is_number(cell: Cell) -> bool:
    return cell != "" and any(parse(cell, mark) is not None for mark in MARKS)


def witnesses(cells: Iterable[Cell]) -> dict[str, Cell]:
    """For each decimal mark, the first cell that is a number only with that mark."""
    found: dict[str, Cell] = {}
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            fits = [mark for mark in MARKS if parse(cell, mark) is not None]
            if len(fits) == 1:
                found.setdefault(fits[0], cell)
    return found
