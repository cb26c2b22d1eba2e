"""A graph as lines of formulas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from ppl.graph.model import Draw
from ppl.graph.node import Node
from ppl.graph.walk import order
from ppl.output.rounding import plain

_LINE = 64
_ATOM = 9
_INFIX = {
    "either": (" or ", 1),
    "bitwise_or": (" or ", 1),
    "both": (" and ", 2),
    "bitwise_and": (" and ", 2),
    "lt": (" < ", 3),
    "less": (" < ", 3),
    "le": (" <= ", 3),
    "less_equal": (" <= ", 3),
    "eq": (" == ", 3),
    "equal": (" == ", 3),
    "not_equal": (" != ", 3),
    "add": (" + ", 4),
    "subtract": (" - ", 4),
    "multiply": (" * ", 5),
    "divide": (" / ", 5),
    "power": ("^", 7),
}
_SPELLINGS = {"absolute": "abs", "minimum": "min", "maximum": "max", "remainder": "mod"}
_SPELLINGS |= {"negation": "not", "invert": "not"}


def formulas(roots: Sequence[Node], names: Mapping[int, str]) -> list[str]:
    """Each root's formula, after a line for each node that is named, shared or long."""
    return _Writer(roots, names).lines


class _Writer:
    def __init__(self, roots: Sequence[Node], names: Mapping[int, str]) -> None:
        self.lines: list[str] = []
        self._written: dict[int, tuple[str, int]] = {}
        self._loops: dict[int, int] = {}
        nodes = order(roots)
        uses = Counter(arg.id for node in nodes if node.op != "draw" for arg in node.args)
        temporaries = 0
        for node in nodes:
            text, binding = self._formula(node)
            compound = node.args and node.op not in ("draw", "result", "fold", "checked")
            if compound and (node.id in names or uses[node.id] > 1 or len(text) > _LINE):
                temporaries += node.id not in names
                name = names.get(node.id, f"%{temporaries}")
                self.lines.append(f"{name} = {text}")
                text, binding = name, _ATOM
            self._written[node.id] = text, binding
        self.lines += [f"-> {self._text(root)}" for root in roots]

    def _text(self, node: Node, at_least: int = 0) -> str:
        text, binding = self._written[node.id]
        return text if binding >= at_least else f"({text})"

    def _formula(self, node: Node) -> tuple[str, int]:
        """A node's text, and how tightly it binds."""
        args = node.args
        if node.op in _INFIX:
            sign, binding = _INFIX[node.op]
            left = self._text(args[0], binding + (binding in (3, 7)))
            return f"{left}{sign}{self._text(args[1], binding + 1)}", binding
        match node.op:
            case "const":
                return plain(float(node.attr), 6).replace(",", ""), _ATOM if node.attr >= 0 else 6
            case "negative":
                return f"-{self._text(args[0], 7)}", 6
            case "where" if args[0].op == "not_equal" and all(a is args[1] for a in args[0].args):
                return self._written[args[2].id]  # a guard that only passes on an undefined value
            case "branch" | "where":
                return "if {} then {} else {}".format(*(self._text(arg, 1) for arg in args)), 0
            case "checked" | "astype":
                return self._written[args[0].id]
        return self._atom(node), _ATOM

    def _atom(self, node: Node) -> str:
        args = [self._text(arg) for arg in node.args]
        match node.op:
            case "draw":
                draw = Draw.of(node)
                part = "" if draw.component is None else f".{self._text(draw.component, _ATOM)}"
                given = [self._text(x) for x in (*draw.operands, draw.source) if x is not None]
                name = "copula" if draw.variable.law.family.kind == "copula" else draw.variable.name
                return (
                    name + self._indices(draw) + part + (f"{{{', '.join(given)}}}" if given else "")
                )
            case "pass":
                return f"pass{self._loop(node.attr.loop)}"
            case "state" | "result":
                return self._state(node.attr) + "_final" * (node.op == "result")
            case "fold":
                self._fold(node, args)
                return ""
            case "take":
                return f"table[{args[0]}]"
            case "load":
                return f"{args[0]}[{args[1]}]"
            case "pack":
                return f"[{', '.join(args[:8])}{', …' * (len(args) > 8)}]"
            case "special" | "opaque":
                name = getattr(node.attr, "__name__", None) or getattr(node.attr, "name", node.attr)
                return f"{name}({', '.join(args)})"
        return f"{_SPELLINGS.get(node.op, node.op)}({', '.join(args)})"

    def _indices(self, draw: Draw) -> str:
        """Which element a draw is, unless it is that of the current pass."""
        text, variable = "", draw.variable
        for position, loop, first in zip(
            draw.passes, variable.loops, variable.firsts, strict=False
        ):
            if position.op == "const":
                text += f"[{position.attr + first:.0f}]"
            elif position is not loop.counter:
                text += f"[{self._text(position)}{f' + {first}' * bool(first)}]"
        return text

    def _fold(self, node: Node, args: list[str]) -> None:
        count, until, *parts = args
        ending = "" if node.args[1].op == "const" else f", until {until}"
        self.lines.append(f"loop: pass{self._loop(node.attr.loop)} from 0, {count} times{ending}")
        for (slot, dtype), start, step in zip(
            node.attr.states, parts[::2], parts[1::2], strict=True
        ):
            change = (
                f"collects {step}" if dtype == "array" else f"starts at {start}, becomes {step}"
            )
            self.lines.append(f"  {self._state(slot)} {change}")

    def _loop(self, loop: int) -> int:
        return self._loops.setdefault(loop, len(self._loops) + 1)

    def _state(self, slot: tuple[int, int]) -> str:
        return f"state{self._loop(slot[0])}_{slot[1]}"
