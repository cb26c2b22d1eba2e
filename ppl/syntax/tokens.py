"""Text to tokens, reading pasted signs as the plain ones they stand for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from ppl.errors import Source, Span


class Token(NamedTuple):
    """`type` is a terminal of the grammar, END (of a statement), a brace, or BAD."""

    type: str
    text: str
    span: Span


# Each stands for one character, so places in the plain text are places in the source.
_LOOKALIKES = {
    "-": "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63",
    "*": "\u00d7\u00b7\u22c5\u2219\u2217\u2715\u2a2f",
    "/": "\u00f7\u2044\u2215",
    "~": "\u223c\u02dc\u301c\u2053",
    "^": "\u02c6",
    "|": "\u2223",
    '"': "\u201c\u201d\u201e\u201f\u00ab\u00bb",
    "'": "\u2018\u2019\u201a",
    "≤": "\u2a7d\u2266",
    "≥": "\u2a7e\u2267",
    " ": "\ufeff\u200b\u200e\u200f\u2060\u00ad",
    "\n": "\r\u0085\u2028\u2029",
}
_FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~") + 1)}
_PLAIN = _FULL_WIDTH | {ord(c): plain for plain, signs in _LOOKALIKES.items() for c in signs}
_SPELLINGS = {
    "**": "^",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "∧": "and",
    "\u2228": "or",
    "¬": "not",
}

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"[^\s\x00-/:-@\[-^`{{-\x7f≤≥≠∧\u2228¬∞⁺⁻{_RAISED_DIGITS}]"
_DIGITS = "[0-9]+(?:_[0-9]+)*"
_PLAIN_NUMBER = r"-?+(?:0|[1-9][0-9]{0,30}+)(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]{1,2})?+"
"""One that can be no mistake. A table may have thousands, so a long run of them is one token."""

_PATTERN = re.compile(
    rf"""(?P<NUMBERS>(?<=\[)(?:\s*+{_PLAIN_NUMBER},){{16,}}(?=\s*-?[0-9]))
    | [^\S\n]+ | \#[^\n]*
    | (?P<END>[\n;])
    | (?P<NUMBER>(?:{_DIGITS}(?:\.(?!\.)(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?
                 (?:[^\S\n]?%)? | ∞)
    | (?P<NAME>{_LETTER}+(?:\.(?![0-9]){_LETTER}+)*)
    | (?P<STRING>"[^"\n]*"|'[^'\n]*')
    | (?P<SUPERSCRIPT>[⁺⁻]?[{_RAISED_DIGITS}]+)
    | (?P<SIGN>\.\.\.?|\*\*|[-+*/<>=!:~]=|=[<>]|<>|&&|\|\||//|/\*|\+/-|.)""",
    re.VERBOSE,
)

_TYPES = {
    text: kind
    for kind, texts in {
        "ADD": "+ -",
        "INFIX": "* / ^ < <= > >= == != and or",
        "EQUALS": "=",
        "TILDE": "~",
        "OPEN": "(",
        "CLOSE": ")",
        "LEFT": "[",
        "RIGHT": "]",
        "{": "{",
        "}": "}",
        "_BAR": "|",
        "_COMMA": ",",
        "_DOTS": "..",
        "NOT": "not",
        "IF": "if",
        "_THEN": "then",
        "_ELSE": "else",
        "FOR": "for",
        "_IN": "in",
    }.items()
    for text in texts.split()
}

# These are keywords only where a name could not stand, so `density` or `seed` may be a variable.
OPENING_WORDS = {
    "estimate": "REPORT",
    "describe": "REPORT",
    "sensitivity": "REPORT",
    "couple": "COUPLE",
    "scenario": "SCENARIO",
    "seed": "SEED",
    "until": "UNTIL",
}
JOINING_WORDS = {
    "truncated": "_TRUNCATED",
    "on": "_ON",
    "via": "VIA",
    "with": "_WITH",
    "samples": "SETTING",
    "within": "SETTING",
    "confidence": "SETTING",
}
OPERAND_ENDS = {"NAME", "NUMBER", "STRING", "SUPERSCRIPT", "CLOSE", "RIGHT"}


def cover(first: Any, last: Any) -> Span:
    """The text from one token or node to another."""
    return Span(first.span.source, first.span.start, last.span.end)


def tokenize(source: Source) -> Iterator[Token]:
    for match in _PATTERN.finditer(source.text.translate(_PLAIN)):
        kind, text = match.lastgroup, match.group()
        if kind is None:
            continue
        span = Span(source, *match.span())
        if kind == "STRING":
            text = span.text[1:-1]
        elif kind == "SIGN":
            text = _SPELLINGS.get(text, text)
            kind = _TYPES.get(text, "BAD")
        elif kind == "NAME":
            if not text.isascii():
                if (stray := _stray_character(text)) is not None:
                    start = span.start + stray
                    yield Token("BAD", text[stray], Span(source, start, start + 1))
                    continue
                text = normal_name(text)
            kind = _TYPES.get(text, kind)
        yield Token(kind, text, span)


def normal_name(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _stray_character(word: str) -> int | None:
    """Where a word stops being a name. Normalising would flatten a raised letter into it."""
    for place, character in enumerate(word):
        raised = unicodedata.category(character) == "Lm" and "<super>" in unicodedata.decomposition(
            character
        )
        plain = normal_name(character)
        if character != "." and (raised or not ("a" + plain if place else plain).isidentifier()):
            return place
    return None


def mark_keywords(tokens: list[Token]) -> list[Token]:
    """One statement's tokens, with the words that are keywords there marked as such."""
    marked: list[Token] = []
    for token in tokens:
        kind = token.type
        if kind != "NAME":
            pass
        elif not marked:
            if not _defines_first_word(tokens):
                kind = OPENING_WORDS.get(token.text, kind)
        elif marked[-1].type in OPERAND_ENDS:
            kind = JOINING_WORDS.get(token.text, kind)
        elif marked[-1].type == "TILDE" and token.text in ("density", "logdensity"):
            kind = "DENSITY"
        marked.append(token if kind == token.type else token._replace(type=kind))
    return marked


def _defines_first_word(tokens: list[Token]) -> bool:
    depth = 0
    for token in tokens[1:]:
        if token.type in ("OPEN", "LEFT"):
            depth += 1
        elif token.type in ("CLOSE", "RIGHT"):
            depth -= 1
        elif depth == 0:
            return token.type in ("EQUALS", "TILDE")
    return False


def one_line(span: Span) -> str:
    """The text of a span as typed, without its comments and line breaks."""
    pieces, end = [], 0
    text = span.text
    for token in tokenize(Source("", text)):
        if token.type != "END":
            gap = text[end : token.span.start]
            own = " ".join(token.text.split()) if token.type == "NUMBERS" else token.span.text
            pieces += [" " if gap.strip(" ") else gap, own]
            end = token.span.end
    return "".join(pieces)
