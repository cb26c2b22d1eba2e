import math
import random

import pytest

from ppl.estimation.results import Number
from ppl.output.rounding import interval, plain, with_error


def around(value, error):
    return Number(value, error / 2, value - error, value + error)


@pytest.mark.parametrize(
    ("number", "text", "ends"),
    [
        (around(9.0234, 0.1812), "9.02 ± 0.18", "[8.84, 9.21]"),
        (around(123456.7, 1234), "123,500 ± 1,200", "[122,200, 124,700]"),
        (around(3.1671e-7, 3.1e-9), "3.167e-7 ± 0.031e-7", "[3.136e-7, 3.199e-7]"),
        (around(-0.0001, 0.0996), "0.00 ± 0.10", "[-0.10, 0.10]"),
        (Number(1.0, 0.1, 0.9, 1.5), "1.00 ± 0.50", "[0.90, 1.50]"),
        (around(0.25, 0), "0.25", "[0.25, 0.25]"),
        (Number(2.0, None, 1.0, None), "2", "[1, inf]"),
        (
            around(9192631770.11908, 2e-5),
            "9,192,631,770.119080 ± 0.000019",
            "[9,192,631,770.119060, 9,192,631,770.119099]",
        ),
        (Number(2.0, None, 1.23456, None), "2", "[1.234, inf]"),
        (
            around(9192631770.11908, 0),
            "9,192,631,770.11908",
            "[9,192,631,770.11907, 9,192,631,770.11909]",
        ),
        (Number(None), "–", "–"),
        (None, "–", "–"),
    ],
)
def test_numbers_are_rounded_to_their_error(number, text, ends):
    assert (with_error(number), interval(number)) == (text, ends)


def test_printed_interval_holds_the_true_one_at_any_scale():
    chance = random.Random(1)
    for _ in range(2000):
        value = chance.uniform(-1, 1) * 10.0 ** chance.randint(-300, 300)
        error = abs(value) * 10 ** chance.uniform(-13, 2)
        number = around(value, error)
        low, high = (float(end.replace(",", "")) for end in interval(number)[1:-1].split(", "))
        assert number.low - 0.11 * error <= low <= number.low + 1e-15 * abs(value)
        assert number.high + 0.11 * error >= high >= number.high - 1e-15 * abs(value)
        shown, reach = (float(x.replace(",", "")) for x in with_error(number).split(" ± "))
        assert abs(shown - value) <= 0.06 * error and math.isclose(reach, error, rel_tol=0.06)


def test_an_error_too_small_to_show_is_not_shown_as_zero():
    assert with_error(around(0.5, 2e-16)) == "0.5"


def test_in_a_table_a_precise_number_loses_digits_but_still_holds_its_interval():
    assert with_error(around(2.94449361, 3e-7), coarsest=0.002) == "2.9445 ± 0.0001"
    assert with_error(around(2.94454, 9e-5), coarsest=0.002) == "2.9445 ± 0.0002"


def test_plain():
    assert (plain(99.7, 2), plain(99999.9)) == ("100", "100,000")
    shown = [plain(x) for x in (0.88623, -0.0, 1e-7, 1234567.8, 2.5e12, math.inf, math.nan, None)]
    assert shown == ["0.8862", "0", "1e-7", "1,234,568", "2.5e12", "inf", "–", "–"]
