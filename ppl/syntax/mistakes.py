"""Syntax errors in the user's words, with help for the habits of other tools."""

from __future__ import annotations

import itertools
import unicodedata

from ppl.errors import ModelError, did_you_mean
from ppl.syntax.tokens import JOINING_WORDS, OPENING_WORDS, OPERAND_ENDS, Token, cover

_LOOP = "a loop is written `for i in 1..n { ... }`"
_IF = "a choice is an expression: `y = if x > 0 then a else b`"
_ONCE = "a name has one value: define a new one, or fill an array with `s[t] = s[t-1] + ...`"
_SPLIT = "to spread a formula over several lines, put it in `( )`"
_COMMA = "write decimals with a point (`1.5`), and thousands as `1500` or `1_500`"
_STATEMENTS = "write `name = value`, `name ~ Family(...)` or `estimate E[...]`"

_FOREIGN_SIGNS = {
    sign: hint
    for signs, hint in {
        "&& &": "write `and`",
        "||": "write `or`",
        "!": "write `not x` for negation, or `gamma(n + 1)` for a factorial",
        "<> ~= /=": "write `!=`",
        "=>": "write `>=`",
        "=<": "write `<=`",
        ":= ←": "write `=`",
        "+= -= *=": _ONCE,
        "%": "write `mod(a, b)` for a remainder; `%` only follows a number, as in `5%`",
        "//": "a comment starts with `#`; for whole division write `floor(a / b)`",
        "/*": "a comment starts with `#`",
        "?": _IF,
        ":": "a range is written `1..n`, and a loop `for i in 1..n { ... }`",
        "... …": "a range has two dots: `1..n`",
        "$ € £ ¥ ₩": "write amounts as plain numbers",
        "± +/-": "give an uncertain value a distribution: `x ~ Normal(10, 2)`",
        "√": "write `sqrt(x)`",
        "∑": "write `sum(x[i] for i in 1..n)`",
        "∈": "write `in`",
        "≈": "write `~` for a random variable, or `=` for a value",
        "°": "angles are in radians: write `30 * pi / 180`",
        "\\": _SPLIT,
        "\" '": "text needs a closing quote on the same line",
        "@": "there is no arithmetic on whole arrays: write `sum(a[i] * b[i] for i in 1..n)`",
    }.items()
    for sign in signs.split()
}
_FOREIGN_WORDS = {
    word: hint
    for words, hint in {
        "if else elif": _IF,
        "while repeat do": "write `for k in 1..inf { ... } until CONDITION`",
        "def function fn func return": "a function is written `f(a, b) = a + b`",
        "let var const real int float double": "names need no declaration: write `x = 1`",
        "import from library using": "families and functions need no import",
        "print mean plot summary hist": "ask with `estimate E[x]` or `describe x`",
        "end": "a loop ends with `}`",
        "seed set.seed": "write `seed 42`",
        "samples within confidence": "options go on the same line as their `estimate`",
        "truncated via": "this goes on the same line as its `~`",
        "couple": "write `couple x, y with GaussianCopula(0.5)`",
        "scenario": "write `scenario name { x = 2 }`",
        "for": _LOOP,
    }.items()
    for word in words.split()
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_RESERVED = ("and", "or", "not", "if", "then", "else", "for", "in")


def touching(before: Token, token: Token) -> bool:
    """Whether a word is glued to a number, as in `2x`; it would pass for a method's name."""
    return before.type == "NUMBER" and token.type == "NAME" and before.span.end == token.span.start


def unclosed(bracket: Token) -> ModelError:
    hint = f"add the matching `{_CLOSERS[bracket.text]}`"
    return ModelError(f"this `{bracket.text}` is never closed", bracket.span, hint)


def unopened(bracket: Token) -> ModelError:
    hint = "remove it, or add the opening bracket"
    return ModelError(f"this `{bracket.text}` closes nothing", bracket.span, hint)


def stray_block(brace: Token) -> ModelError:
    hint = "braces hold the body of a `for` or a `scenario`; a list is written `[1, 2, 3]`"
    return ModelError("unexpected `{`", brace.span, hint)


def missing_block(tokens: list[Token]) -> ModelError:
    first = tokens[0]
    return ModelError(
        f"this `{first.text}` has no `{{ }}` body",
        first.span,
        _FOREIGN_WORDS[first.text],
    )


def not_a_statement(tokens: list[Token]) -> ModelError:
    """For an expression that stands alone."""
    for left, right in itertools.pairwise(tokens):
        if (left.text, right.text) == ("<", "-"):
            return ModelError("`<-` does not define a name", cover(left, right), "write `=`")
    first = tokens[0]
    hint = _FOREIGN_WORDS.get(first.text, _STATEMENTS)
    if first.type == "ADD":
        hint = _SPLIT
    elif first.text in ("E", "P"):
        hint = "put `estimate` before it"
    elif len(tokens) > 1 and tokens[1].text == "==":
        hint = "`==` compares; define a name with `=`"
    return ModelError("this value is not used for anything", cover(first, tokens[-1]), hint)


def unexpected(tokens: list[Token], place: int, expected: set[str]) -> ModelError:
    """For a statement that stops making sense at `tokens[place]`, or at its end."""
    if error := _bad_sign(tokens, place) or _bad_bracket(tokens, place):
        return error
    if place == len(tokens):
        return _unfinished(tokens, expected)
    token = tokens[place]
    if token.type in ("EQUALS", "TILDE") and place == 1 and tokens[0].text in _RESERVED:
        return _reserved(tokens[0])
    if token.text in _RESERVED and [t.type for t in tokens[place + 1 : place + 2]] in (
        ["EQUALS"],
        ["TILDE"],
    ):
        return _reserved(token)
    first = tokens[0]
    if place == 1 and first.type == "NAME" and token.type in ("NAME", "NUMBER"):
        hint = _FOREIGN_WORDS.get(first.text) or did_you_mean(
            first.text, {*OPENING_WORDS, "for"} - {"until"}
        )
        hint = hint or f"a name has no spaces; {_STATEMENTS}"
        return ModelError(f"a statement cannot start with `{first.text}`", first.span, hint)
    return ModelError(
        f"unexpected `{token.span.text}`", token.span, _advice(tokens, place, expected)
    )


def _reserved(word: Token) -> ModelError:
    return ModelError(f"`{word.text}` is a reserved word", word.span, "choose another name")


def _bad_sign(tokens: list[Token], place: int) -> ModelError | None:
    if place == len(tokens) or (token := tokens[place]).type != "BAD":
        return None
    sign = token.text
    if sign in _FOREIGN_SIGNS:
        return ModelError(f"unexpected `{sign}`", token.span, _FOREIGN_SIGNS[sign])
    form = unicodedata.decomposition(sign[0])
    hint = "remove it, or type the plain sign that it stands for"
    if "<super>" in form:
        hint = "write a power with `^`, as in `x^n`"
    elif "<fraction>" in form:
        hint = "write a fraction with `/`, as in `1/2`"
    name = unicodedata.name(sign[0], f"U+{ord(sign[0]):04X}").lower()
    return ModelError(f"unexpected character `{sign}` ({name})", token.span, hint)


def _open_brackets(tokens: list[Token]) -> list[Token]:
    opened: list[Token] = []
    for token in tokens:
        if token.type in ("OPEN", "LEFT"):
            opened.append(token)
        elif token.type in ("CLOSE", "RIGHT"):
            del opened[-1:]
    return opened


def _bad_bracket(tokens: list[Token], place: int) -> ModelError | None:
    opened = _open_brackets(tokens[:place])
    if place == len(tokens):
        return unclosed(opened[-1]) if opened else None
    token = tokens[place]
    if token.type not in ("CLOSE", "RIGHT"):
        return None
    if not opened:
        return unopened(token)
    if (closer := _CLOSERS[opened[-1].text]) == token.text:
        return None
    hint = f"add the missing `{closer}`"
    if any(other.type in ("_TRUNCATED", "_ON") for other in tokens[:place]):
        hint = "bounds take square brackets at both ends, `inf` too: `[0, inf]`"
    return ModelError(f"expected `{closer}` before this `{token.text}`", token.span, hint)


def _unfinished(tokens: list[Token], expected: set[str]) -> ModelError:
    last = tokens[-1]
    hint = _missing_part(tokens, expected) or _FOREIGN_WORDS.get(tokens[0].text)
    if last.type in ("REPORT", "SETTING", "VIA"):
        hint = "for example, `x ~ Normal(0, 1) via inverse; estimate E[x] samples 1e6`"
    return ModelError(
        f"the statement is unfinished after `{last.span.text}`",
        last.span,
        hint or f"finish it on this line; {_SPLIT}",
    )


def _missing_part(before: list[Token], expected: set[str]) -> str | None:
    """Help for a construct of several words, of which one has not come yet."""
    kinds = [token.type for token in before]
    if kinds[-1] in ("_TRUNCATED", "_ON"):
        return "bounds are written `[low, high]`"
    if kinds[0] == "IF" or kinds.count("IF") > kinds.count("_ELSE"):
        return _IF
    if "DENSITY" in kinds and "_ON" not in kinds and "_ON" in expected:
        return "a density needs its range: `x ~ density x^2 on [0, 1]`"
    if kinds.count("FOR") > kinds.count("_DOTS"):
        return _LOOP if kinds[0] == "FOR" else "a generator is written `sum(x[i] for i in 1..n)`"
    return None


def _advice(tokens: list[Token], place: int, expected: set[str]) -> str:
    token = tokens[place]
    if place == 0:
        return _FOREIGN_WORDS.get(token.text, _STATEMENTS if token.type != "INFIX" else _SPLIT)
    before = tokens[place - 1]
    inside = bool(_open_brackets(tokens[:place]))
    after_value = before.type in OPERAND_ENDS
    if token.type == "EQUALS":
        if before.type in ("SETTING", "VIA"):
            return f"leave out the `=` after `{before.text}`"
        option = before.type == "NAME" and tokens[place - 2].type in OPERAND_ENDS
        if tokens[0].type == "REPORT" and option and not inside:
            return "options have no `=`: write `samples 1000`, `within 1%` or `confidence 99%`"
        if tokens[0].type != "FOR" and after_value:
            return "to compare two values, write `==`; separate statements with `;` or a new line"
    if token.type == "END":
        return "separate values with commas; a matrix is written `[[1, 0], [0, 1]]`"
    if token.type == "{":
        return "a list is written `[1, 2, 3]`; group with `( )`"
    if token.type == "_BAR":
        return "write `abs(x)` or `a or b`; `|` starts a query's condition, as in `E[y | x > 2]`"
    if token.type == "IF" and after_value:
        return "write `if CONDITION then A else B`; to filter a sum, add `0` in the `else`"
    if token.type == "_COMMA" and after_value and not inside:
        if before.type == "NUMBER" and before.span.end + 1 == tokens[place:][:2][-1].span.start:
            return _COMMA
        if tokens[0].type == "REPORT":
            return "options follow without commas, and each query has its own `estimate`"
        if place == 1:
            return (
                "define each name in its own statement, or draw `(x, y) ~ MultiNormal(mean, cov)`"
            )
    if token.type == "_COMMA" and any(other.type == "_BAR" for other in tokens[:place]):
        return "the condition comes last; join several with `and`"
    if part := _missing_part(tokens[:place], expected):
        return part
    if after_value and token.type in ("NAME", "NUMBER", "OPEN"):
        return _between_values(before, token, tokens[0], inside)
    if token.type == "_DOTS":
        return "a range belongs in a loop, a slice or a generator; a list is written `[1, 2, 3]`"
    if token.type == "_IN":
        return "test a range with `a <= x <= b`"
    if tokens[0].text in _FOREIGN_WORDS:
        return _FOREIGN_WORDS[tokens[0].text]
    if not after_value:
        return f"a value is missing after `{before.text}`"
    return "check the commas and brackets before it" if inside else _STATEMENTS


def _between_values(before: Token, token: Token, first: Token, inside: bool) -> str:
    if before.text.endswith("%"):
        return _FOREIGN_SIGNS["%"]
    if token.text == "to":
        return "for a 90% range, write `x ~ LogNormal(p5=10, p95=80)`"
    if token.text == "mod":
        return "write `mod(a, b)`"
    if token.text in ("given", "where"):
        return "a condition follows `|`, as in `E[y | x > 2]`"
    near = did_you_mean(token.text, [*JOINING_WORDS, "and", "then", "else"])
    if near and len(token.text) > 2 and not touching(before, token):
        return near
    if first.type == "REPORT" and token.type == "NUMBER" and not inside:
        options = ["samples", "within", "confidence"]
        return did_you_mean(before.text, options) or "write `samples 1e6` or `within 1%`"
    if before.type == token.type == "NUMBER":
        return "separate values with commas, and write thousands as `1500` or `1_500`"
    if before.type == "NUMBER" and token.text in ("k", "K", "M", "m", "B", "bn"):
        return f"write `*` to multiply by `{token.text}`, or `e3`, `e6` for thousands and millions"
    if before.type == "NUMBER" and token.type == "NAME" and not touching(before, token):
        return "numbers have no units: put a unit in a `#` comment, or write `*` to multiply"
    return "write `*` to multiply" + (", or `,` between values" if inside else "")
