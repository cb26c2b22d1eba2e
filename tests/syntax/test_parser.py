import random

import pytest

from ppl.errors import ModelError, Source, Span
from ppl.syntax import parse, tree
from ppl.syntax.parser import MAX_BLOCK_DEPTH, MAX_CHARACTERS
from ppl.syntax.tokens import one_line


def shape(node):
    """A tree without its places."""
    if isinstance(node, list | tuple):
        return [
            type(node).__name__,
            *(shape(x) for x in node if not isinstance(x, Span)),
        ]
    return node


def statements(text):
    found, errors = parse(Source("m", text))
    assert not errors, errors[0]
    return found


def expression(text):
    return statements(f"y = {text}")[0].value


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b^c", "a^(b^c)"),
        ("a**-b", "a^(-b)"),
        ("a + b * c", "a + (b * c)"),
        ("not a < b and c or d", "((not (a < b)) and c) or d"),
        ("2 * if a then b else c + 1", "2 * (if a then b else (c + 1))"),
        ("a[1..n-1]", "a[1..(n-1)]"),
        ("f(a, [1, 2,],)", "f(a, [1, 2])"),
    ],
)
def test_precedence(text, grouped):
    assert shape(expression(text)) == shape(expression(grouped))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (".5", 0.5),
        ("2.", 2),
        ("1E-9", 1e-9),
        ("1_000", 1000),
        ("5%", 0.05),
        ("0.7 %", 0.007),
        ("250%", 2.5),
        ("1e-3%", 1e-5),
        ("∞", float("inf")),
    ],
)
def test_numbers(text, value):
    assert expression(text).value == value


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("\ufeffx = 1\r\ny = (2 +\r\n\t3)\r\n", "x = 1\ny = (2 + 3)"),
        ("x \u223c Normal(\u22121,\u00a02)", "x ~ Normal(-1, 2)"),
        ("y = a\u00d7b\u00b7c ÷ d \u2013 1e\u22123", "y = a*b*c / d - 1e-3"),
        ("y = a ≤ b ≠ c ≥ d", "y = a <= b != c >= d"),
        ("y = x² + x¹⁰", "y = x^2 + x^10"),
        ("y = data(\u201ca.csv\u201d, \u2018b\u2019)", 'y = data("a.csv", "b")'),
        ("y \uff1d f\uff08\uff11\uff0c2\uff09\u200b", "y = f(1, 2)"),
        ("\u00b5 = x₁", "\u03bc = x1"),
        (
            "for i in 1..2\n{\na[i] = 1\n}\nuntil a[i]",
            "for i in 1..2 { a[i] = 1 } until a[i]",
        ),
    ],
)
def test_pasted_text_reads_as_plain(pasted, plain):
    assert shape(statements(pasted)) == shape(statements(plain))


def test_names_in_any_script():
    names = ["하중", "x\u0304", "भार", "_a1"]
    assert [expression(name).text for name in names] == names


def test_text_in_quotes_is_kept_as_typed():
    assert expression('"a \u2013 b # ²"').text == "a \u2013 b # ²"


@pytest.mark.parametrize(
    "word",
    [
        "density",
        "seed",
        "sensitivity",
        "scenario",
        "samples",
        "on",
        "until",
        "estimate",
    ],
)
def test_most_keywords_may_be_variables(word):
    draw, assignment, report = statements(
        f"{word} ~ Normal(0, 1); {word}[1] = 2 * {word}; estimate E[{word}] samples {word}"
    )
    assert draw.targets[0].name.text == assignment.target.name.text == word
    assert report.settings[0].value.text == word


def test_every_broken_statement_is_reported_and_the_rest_kept():
    found, errors = parse(Source("m", "a = (1 +\nb = 2x\nc = 3\nfor i in 1:3 { d[i] = * }\ne = 1"))
    assert [error.span.line for error in errors] == [1, 2, 4, 4]
    assert [s.target.name.text for s in found if isinstance(s, tree.Assignment)] == [
        "c",
        "e",
    ]


def test_long_formulas_are_flat():
    assert len(expression(" + ".join(["x"] * 5000)).operands) == 5000
    assert len(expression("if a then b else " * 1000 + "c").branches) == 1000


def test_one_line_drops_comments_and_breaks():
    text = "E[a +  # why\n  b\u00a0*  c]"
    assert one_line(Span(Source("m", text), 0, len(text))) == "E[a + b *  c]"


@pytest.mark.parametrize(
    "text",
    ["#" * (MAX_CHARACTERS + 1), "for i in 1..2 {" * (MAX_BLOCK_DEPTH + 1)],
    ids=["size", "depth"],
)
def test_limits(text):
    with pytest.raises(ModelError, match="at most"):
        parse(Source("m", text))


def test_random_text_gives_only_placed_errors():
    vocabulary = (
        "x y 1 2.5 5% ( ) [ ] { } , ; \n = ~ + - * ^ < == | .. if then else for in until estimate "
        "couple with seed scenario truncated density on via samples within and not ² \" 'a' && é ½"
    )
    words = vocabulary.split(" ")
    rng = random.Random(1)
    for _ in range(5000):
        _, errors = parse(Source("m", " ".join(rng.choices(words, k=rng.randint(1, 9)))))
        assert all(error.hint and str(error).startswith("m:") for error in errors)


@pytest.mark.parametrize("rest", ["4", "4,", "4^2, 5", "-x, 5, 6", "4 + x", "[4, 5], 6"])
def test_a_run_of_numbers_reads_like_any_other_items(rest):
    run = "0, 1.5,\n 2e-3,\xa0\x1c" * 6
    quick, slow = (expression(f"[{first}, {run}{rest}]") for first in ("1", "(1)"))
    numbers, *others = quick.items
    assert list(numbers.values) == [item.value for item in slow.items[: len(numbers.values)]]
    assert list(map(shape, others)) == list(map(shape, slow.items[len(numbers.values) :]))
    assert one_line(quick.span) == " ".join(quick.span.text.split())


@pytest.mark.parametrize(
    ("item", "message"), [("007", "starts with a zero"), ("1e999", "too large")]
)
def test_a_mistake_in_a_run_of_numbers_is_found(item, message):
    _, (error,) = parse(Source("m", f"y = [{'1, ' * 20}{item}, {'1, ' * 20}1]"))
    assert message in error.message and error.span.text == item


def test_a_run_of_numbers_is_counted_where_it_is_a_mistake():
    _, (error,) = parse(Source("m", f"x ~ Normal(0, 1) truncated [{'1, ' * 20}1]"))
    assert "not 21" in error.message


def test_a_run_of_numbers_keeps_their_signs():
    items = expression(f"[{'-2, 3, ' * 10}-2^2]").items
    assert list(items[0].values) == [-2, 3] * 10
    assert shape(items[-1]) == shape(expression("-(2^2)"))
