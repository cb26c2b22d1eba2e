"""Follows the grammar's LALR table, which lark builds ahead of time (scripts/parse_table.py)."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from ppl.syntax.builder import Builder
from ppl.syntax.tokens import Token

END = "$END"


class Rule(NamedTuple):
    """Replaces `length` values by one: the builder's `method` of those `kept`, or the only one.

    An optional part that is absent is kept as None.
    """

    symbol: str
    length: int
    kept: list[int | None]
    method: str | None


_TABLE = json.loads(Path(__file__).with_name("table.json").read_bytes())
_RULES = [Rule(*fields) for fields in _TABLE["rules"]]
# For each symbol, the state to shift to, or `~k` to reduce by rule k.
_STATES: list[dict[str, int]] = _TABLE["states"]
_BUILDER = Builder()


class Parser:
    """Reads one statement, a token at a time. After `END`, `values` holds its tree."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._states = [0]

    def expected(self) -> set[str]:
        return {symbol for symbol in _STATES[self._states[-1]] if symbol.isupper()}

    def accepts(self, token: Token) -> bool:
        states, values = self._states, self.values
        while (move := _STATES[states[-1]].get(token.type)) is not None:
            if move >= 0:
                states.append(move)
                values.append(token)
                return True
            symbol, length, kept, method = _RULES[~move]
            start = len(values) - length
            parts = [None if place is None else values[start + place] for place in kept]
            values[start:] = [getattr(_BUILDER, method)(parts) if method else parts[0]]
            states[start + 1 :] = [_STATES[states[start]][symbol]]
            if token.type == END and states[-1] == _TABLE["final"]:
                return True
        return False
