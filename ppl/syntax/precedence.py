"""Groups a run of operands and operators into a tree, without recursion."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ppl.syntax import tree
from ppl.syntax.tokens import Token, cover
from ppl.syntax.tree import Expression

# Loosest first. Only `^` groups to the right.
_LEVELS = ("or", "and", "prefix:not", "< <= > >= == !=", "+ -", "* /", "prefix:+ prefix:-", "^")
_LEVEL = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}


class _Open(NamedTuple):
    """Operators of one level that still lack their last operand."""

    level: int
    signs: list[Token]
    operands: list[Expression]

    def closed(self, last: Expression) -> Expression:
        signs = [sign.text for sign in self.signs]
        if not self.operands:
            return tree.Unary(cover(self.signs[0], last), signs[0], last)
        span, operands = cover(self.operands[0], last), [*self.operands, last]
        if signs[0] in ("and", "or"):
            return tree.Logic(span, signs[0], operands)
        kind = tree.Comparison if self.level == _LEVEL["<"] else tree.Arithmetic
        return kind(span, signs, operands)


def grouped(run: Iterable[Token | Expression]) -> Expression:
    stack: list[_Open] = []
    value: Expression | None = None
    for item in run:
        if not isinstance(item, Token):
            value = item
        elif value is None:
            stack.append(_Open(_LEVEL[f"prefix:{item.text}"], [item], []))
        else:
            level = _LEVEL[item.text]
            while stack and stack[-1].level > level:
                value = stack.pop().closed(value)
            if not stack or stack[-1].level < level or item.text == "^":
                stack.append(_Open(level, [], []))
            stack[-1].signs.append(item)
            stack[-1].operands.append(value)
            value = None
    assert value is not None
    while stack:
        value = stack.pop().closed(value)
    return value
