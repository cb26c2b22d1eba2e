"""Numbers as text, with no more digits than their error supports."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple, TypeGuard

from ppl.estimation.results import Estimate, Number

MISSING = "–"
_MOST_DIGITS = 15
_ROUND_OFF = 1e-15
_Direction = Callable[[Decimal], int]


class Style(NamedTuple):
    """Writes numbers as multiples of 10^`last`, in units of 10^`exponent`."""

    last: int
    exponent: int

    def __call__(self, x: float | None, direction: _Direction = round) -> str:
        if not finite(x):
            return plain(x)
        steps = _steps(x, self.last, direction)
        if self.exponent and not steps:
            return "0"
        places = self.exponent - self.last
        units, fraction = divmod(abs(steps) * 10 ** max(-places, 0), 10 ** max(places, 0))
        digits = f"{units:,}" + (f".{fraction:0{places}}" if places > 0 else "")
        return "-" * (steps < 0) + digits + (f"e{self.exponent}" if self.exponent else "")


def style(size: float, error: float) -> Style:
    """For numbers of about this size: two digits of the error, which must be positive."""
    magnitude = _magnitude(max(abs(size), error))
    last = max(_magnitude(float(f"{error:.1e}")) - 1, magnitude - _MOST_DIGITS)
    return Style(last, 0 if -4 <= magnitude < 10 else magnitude)


def plain(x: float | None, digits: int = 4) -> str:
    """A number with no stated error."""
    if x is None or math.isnan(x):
        return MISSING
    if 10**digits - 0.5 <= abs(x) < 1e10:
        return f"{x:,.0f}"
    if 1 <= abs(x) < 1e10:
        return f"{x:,.{digits}g}"
    mantissa, _, power = f"{x + 0.0:.{digits}g}".partition("e")
    return f"{mantissa}e{int(power)}" if power else mantissa


def rough(x: float | None, digits: int = 3, direction: _Direction = round) -> str:
    """No more than these significant digits, however large the number."""
    if not finite(x):
        return plain(x)
    last = _magnitude(x) - digits + 1
    return plain(float(f"{_steps(x, last, direction)}e{last}"), digits)


def digits_to_show(gap: float | None, size: float | None, least: int = 4) -> int:
    """Enough digits of a number of this size to show a tenth of `gap`."""
    if not (finite(gap) and finite(size) and gap and size):
        return least
    return min(max(least, 2 + _magnitude(size) - _magnitude(gap)), 15)


def with_error(number: Number | Estimate | None, coarsest: float = 0.0) -> str:
    """`9.02 ± 0.18`, where ± reaches the farther end of the interval.

    In a table, digits beyond those of its `coarsest` error are clutter. Without them, the ± is
    rounded up to cover the rounding of the value too.
    """
    if number is None or not finite(number.value):
        return plain(number.value if number else None)
    error = _half_width(number)
    if error is None:
        return rough(number.value)
    short = _is_short(number.value)
    if not error or (short and error <= _ROUND_OFF * abs(number.value)):
        return plain(number.value, 12 if short else 16)
    write, coarse = style(number.value, error), style(number.value, max(error, coarsest))
    if coarse.last > write.last:
        reach = error + abs(float(coarse(number.value).replace(",", "")) - number.value)
        return f"{coarse(number.value)} ± {coarse(reach, math.ceil)}"
    return f"{write(number.value)} ± {write(max(error, 10.0**write.last))}"


def interval(number: Number | Estimate | None) -> str:
    """`[8.84, 9.20]`, rounded outwards."""
    if number is None or (number.low is None and number.high is None):
        return MISSING
    low = -math.inf if number.low is None else number.low
    high = math.inf if number.high is None else number.high
    error = _half_width(number)
    if not error:
        digits = 4 if error is None else 15
        if error == 0 and not _is_short(low):  # narrower than doubles can say, rather than exact
            low, high = math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
        return f"[{rough(low, digits, math.floor)}, {rough(high, digits, math.ceil)}]"
    write = style(number.value or 0.0, error)
    return f"[{write(low, math.floor)}, {write(high, math.ceil)}]"


def widest(numbers: Iterable[Number | None]) -> float:
    return max((_half_width(number) or 0.0 for number in numbers if number), default=0.0)


def _half_width(number: Number | Estimate) -> float | None:
    if finite(number.value) and finite(number.low) and finite(number.high):
        error = max(number.high - number.value, number.value - number.low)
        if finite(error):
            return error
    return None


def percent(share: float, digits: int = 3) -> str:
    return f"{plain(100 * share, digits)}%"


def finite(x: float | None) -> TypeGuard[float]:
    return x is not None and math.isfinite(x)


def _is_short(x: float) -> bool:
    """Whether it has twelve digits or fewer, but for the arithmetic's own error."""
    return abs(float(f"{x:.12g}") - x) <= 2 * math.ulp(x)


def _steps(x: float, last: int, direction: _Direction) -> int:
    """`x` in units of 10^`last`. Decimals shift exactly, also where 10.0**last would underflow."""
    return direction(Decimal(repr(float(x))).scaleb(-last))


def _magnitude(x: float) -> int:
    return int(f"{x:.15e}".partition("e")[2])
