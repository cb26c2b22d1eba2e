"""Tree nodes from the grammar's rules: one method per rule, called as the parser reduces it."""

from __future__ import annotations

import math
import unicodedata
from array import array
from typing import Any, NamedTuple

from ppl.errors import ModelError, Span
from ppl.syntax import tree
from ppl.syntax.precedence import grouped
from ppl.syntax.tokens import Token, cover
from ppl.syntax.tree import Expression

MAX_SEED = 2**64 - 1


class Until(NamedTuple):
    span: Span
    condition: Expression


class Builder:
    def definition(self, parts: list[Any]) -> tree.Assignment | tree.Function:
        left, _, value = parts
        if not isinstance(left, tree.Call):
            return tree.Assignment(cover(left, value), _target(left), value)
        parameters = [_plain_name(item) for item in left.items]
        return tree.Function(cover(left, value), _plain_name(left.head), parameters, value)

    def draw(self, parts: list[Any]) -> tree.Draw:
        left, _, law, _, via = parts
        targets = [
            _target(item) for item in (left.items if isinstance(left, tree.Tuple) else [left])
        ]
        return tree.Draw(cover(left, via or law), targets, law, via and _as_call(via))

    def couple(self, parts: list[Any]) -> tree.Couple:
        word, members, copula = parts
        if len(members) == 1 and isinstance(members[0], tree.Tuple):
            members = members[0].items
        return tree.Couple(cover(word, copula), members, copula)

    def report(self, parts: list[Any]) -> tree.Report:
        word, first, _, second, condition, options = parts
        value = second or first
        return tree.Report(
            cover(word, options[-1] if options else condition or value),
            word.text,
            _label(first) if second else None,
            value,
            condition,
            [_as_call(option) for option in options if not isinstance(option, tree.Setting)],
            [option for option in options if isinstance(option, tree.Setting)],
        )

    def seed(self, parts: list[Any]) -> tree.Seed:
        word, number = parts
        digits = number.text.replace("_", "")
        value = int(digits) if digits.isdigit() and len(digits) < 30 else _value(number)
        if not (value <= MAX_SEED and value == int(value)):
            raise ModelError("a seed is a whole number below 2^64", number.span, "write `seed 42`")
        return tree.Seed(cover(word, number), int(value))

    def scenario(self, parts: list[Any]) -> tree.Scenario:
        return tree.Scenario(cover(*parts), self.name(parts[1:]), [])

    def loop(self, parts: list[Any]) -> tree.For:
        word, variable, passes = parts
        return tree.For(cover(word, passes), _plain_name(self.name([variable])), passes, [], None)

    def until(self, parts: list[Any]) -> Until:
        return Until(cover(*parts), parts[1])

    def options(self, parts: list[Any]) -> list[Any]:
        return parts

    def setting(self, parts: list[Any]) -> tree.Setting:
        return tree.Setting(cover(*parts), parts[0].text, parts[1])

    def truncated(self, parts: list[Any]) -> tree.Truncated:
        return tree.Truncated(cover(*parts), parts[0], *_bounds(parts[1]))

    def density(self, parts: list[Any]) -> tree.Density:
        word, formula, bounds = parts
        logarithmic = word.text == "logdensity"
        return tree.Density(cover(word, bounds), logarithmic, formula, *_bounds(bounds))

    def expr(self, parts: list[Any]) -> Expression:
        return grouped(parts[0])

    def run(self, parts: list[Any]) -> Any:
        run = parts[0] if len(parts) > 1 else []
        run += [*parts[1:2], *reversed(parts[-1])]
        return run

    def operand(self, parts: list[Any]) -> list[Any]:
        """A value, followed by its prefix operators from the innermost out."""
        return parts

    def prefixed(self, parts: list[Any]) -> Any:
        parts[1].append(parts[0])
        return parts[1]

    def conditional(self, parts: list[Any]) -> list[tree.Conditional]:
        word, condition, value, otherwise = parts
        span = cover(word, otherwise)
        branches: list[tuple[Expression, Expression]] = []
        if isinstance(otherwise, tree.Conditional):
            _, branches, otherwise = otherwise
        branches.append((condition, value))
        return [tree.Conditional(span, branches, otherwise)]

    def number(self, parts: list[Any]) -> tree.Number:
        return tree.Number(parts[0].span, _value(parts[0]))

    def string(self, parts: list[Any]) -> tree.String:
        return tree.String(parts[0].span, parts[0].text)

    def group(self, parts: list[Any]) -> Any:
        opening, items, closing = parts
        if len(items) == 1:
            return items[0]._replace(span=cover(opening, closing))
        return tree.Tuple(cover(opening, closing), items)

    def raised(self, parts: list[Any]) -> tree.Arithmetic:
        base, power = parts
        digits = unicodedata.normalize("NFKC", power.text).replace("\N{MINUS SIGN}", "-")
        return tree.Arithmetic(cover(*parts), ["^"], [base, tree.Number(power.span, float(digits))])

    def index(self, parts: list[Any]) -> tree.Index:
        head, _, items, condition, closing = parts
        return tree.Index(cover(head, closing), head, _one_by_one(items), condition)

    def name(self, parts: list[Any]) -> tree.Name:
        return tree.Name(parts[0].span, parts[0].text)

    def call(self, parts: list[Any]) -> tree.Call:
        head, _, items, condition, closing = parts
        return tree.Call(cover(head, closing), head, items or [], condition)

    def range(self, parts: list[Any]) -> tree.Range:
        return tree.Range(cover(*parts), *parts)

    def items(self, parts: list[Any]) -> Any:
        if len(parts) == 1:
            return parts
        parts[0].append(parts[1])
        return parts[0]

    def numbered(self, parts: list[Any]) -> list[Any]:
        run, last = parts
        return [
            tree.Numbers(run.span, array("d", map(float, run.text.replace(",", " ").split()))),
            last,
        ]

    def keyword(self, parts: list[Any]) -> tree.Keyword:
        return tree.Keyword(cover(parts[0], parts[2]), self.name(parts), parts[2])

    def proposal(self, parts: list[Any]) -> tree.Proposal:
        return tree.Proposal(cover(parts[0], parts[2]), parts[0], parts[2])

    def generator(self, parts: list[Any]) -> tree.Generator:
        element, _, variable, passes = parts
        return tree.Generator(cover(element, passes), element, self.name([variable]), passes)

    def array(self, parts: list[Any]) -> tree.List:
        return tree.List(cover(parts[0], parts[2]), parts[1] or [])


def _one_by_one(items: list[Any]) -> list[Any]:
    """Where many items are a mistake, its message counts them."""
    if not items or not isinstance(run := items[0], tree.Numbers):
        return items
    return [*(tree.Number(run.span, x) for x in run.values), *items[1:]]


def _value(token: Token) -> float:
    if token.text == "∞":
        return math.inf
    digits = token.text.rstrip("%").rstrip().replace("_", "").lower()
    if digits[0] == "0" and digits[1:2].isdigit():
        raise ModelError(
            f"the number `{token.text}` starts with a zero",
            token.span,
            "a comma separates values: write a thousand as `1000` or `1_000`, a decimal as `1.05`",
        )
    if token.text.endswith("%"):
        # Moving the point rounds once; dividing by 100 would make 0.7% differ from 0.007.
        mantissa, e, exponent = digits.partition("e")
        whole, _, fraction = mantissa.partition(".")
        digits = f"{whole[:-2]}.{whole[-2:]:0>2}{fraction}{e}{exponent}"
    if math.isinf(value := float(digits)):
        raise ModelError("this number is too large", token.span, "the largest is about 1.8e308")
    return value


def _bounds(bounds: tree.List) -> tuple[Expression, Expression]:
    if (count := len(_one_by_one(bounds.items))) != 2:
        hint = "write `[low, high]`, with `-inf` or `inf` for an open end and a point for decimals"
        raise ModelError(f"expected two bounds, not {count}", bounds.span, hint)
    return bounds.items[0], bounds.items[1]


def _as_call(option: Any) -> tree.Call:
    if isinstance(option, tree.Setting):
        raise ModelError("`via` needs the name of a sampler", option.span, "see `ppl plugins`")
    return option if isinstance(option, tree.Call) else tree.Call(option.span, option, [], None)


def _plain_name(node: Expression) -> tree.Name:
    if not isinstance(node, tree.Name):
        hint = "a function is defined as `f(a, b) = ...`, and an element as `a[i] = ...`"
        raise ModelError("expected a name here", node.span, hint)
    if "." in node.text:
        hint = f"write `{node.text.replace('.', '_')}`"
        raise ModelError("a name cannot contain a dot", node.span, hint)
    return node


def _target(node: Expression) -> tree.Target:
    match node:
        case tree.Name():
            return tree.Target(node.span, _plain_name(node), None)
        case tree.Index(span, tree.Name() as name, [position], None):
            return tree.Target(span, _plain_name(name), position)
        case tree.Index():
            hint = (
                "a loop fills arrays of one index; an inner loop's array is new in each outer pass"
            )
        case tree.Tuple():
            hint = (
                "only a joint draw defines several names, as in `(x, y) ~ MultiNormal(mean, cov)`"
            )
        case _:
            hint = "a name has letters, digits and `_`; to compare two values, write `==`"
    raise ModelError("only a name or an element like `a[i]` can be defined", node.span, hint)


def _label(node: Expression) -> tree.Label:
    span = node.span
    positions: list[Expression] = []
    while isinstance(node, tree.Index) and not node.condition:
        positions = node.items + positions
        node = node.head
    if isinstance(node, tree.String):
        node = tree.Name(node.span, node.text)
    if not isinstance(node, tree.Name):
        hint = "write `estimate name = E[...]`; to compare two values, write `==`"
        raise ModelError("a label is a name, or `name[i]` in a loop", span, hint)
    return tree.Label(span, node, positions)
