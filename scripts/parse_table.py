"""Writes ppl/syntax/table.json, the LALR table of grammar.lark: `python scripts/parse_table.py`.

Importing lark and building the table would otherwise be a tenth of a small model's whole run.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.parsers.lalr_analysis import Shift

SYNTAX = Path(__file__).parents[1] / "ppl" / "syntax"


def table() -> str:
    """States are numbered as they are reached, so that the text is the same on every run."""
    grammar = (SYNTAX / "grammar.lark").read_text(encoding="utf-8")
    lark = Lark(grammar, parser="lalr", start="statement")
    built: Any = lark.parse_interactive("").parser_state.parse_conf
    rules: list[Rule] = []
    reached, states = [built.start_state], []
    for state in reached:
        moves = {}
        for symbol, (action, target) in sorted(built.states[state].items()):
            moves[symbol] = _place(reached, target) if action is Shift else ~_place(rules, target)
        states.append(moves)
    lines = [",\n".join(map(json.dumps, rows)) for rows in (map(_reduction, rules), states)]
    final = reached.index(built.end_state)
    return f'{{"final": {final},\n"rules": [\n{lines[0]}],\n"states": [\n{lines[1]}]}}\n'


def _place(items: list[Any], item: Any) -> int:
    if item not in items:
        items.append(item)
    return items.index(item)


def _reduction(rule: Rule) -> list[Any]:
    """The fields of `ppl.syntax.lalr.Rule`."""
    symbols = enumerate(rule.expansion)
    kept: list[int | None] = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        place, symbol = (None, None) if absent else next(symbols)
        if not getattr(symbol, "filter_out", False):
            kept.append(place)
    passed_on = rule.options.expand1 and not rule.alias and len(kept) == 1
    method = None if passed_on else rule.alias or rule.origin.name
    return [rule.origin.name, len(rule.expansion), kept, method]


if __name__ == "__main__":
    (SYNTAX / "table.json").write_text(table(), encoding="utf-8")
