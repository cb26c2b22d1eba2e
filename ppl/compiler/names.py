"""Looking names up, and saying what was probably meant when that fails."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ppl.compiler.builtins import (
    CONSTANTS,
    FOREIGN_CONSTANTS,
    FOREIGN_NAMES,
    FUNCTIONS,
    QUERIES,
    spelling,
)
from ppl.compiler.scope import Scope
from ppl.distributions import Family, scipy_family
from ppl.errors import ModelError, did_you_mean
from ppl.graph.node import const
from ppl.syntax import tree, walk


class Names:
    """`on_missing` may define a name that is asked for too early, as a scenario needs."""

    def __init__(self, families: Mapping[str, Family], statements: list[tree.Statement]) -> None:
        self.families = {
            spelt: family for name, family in families.items() for spelt in (name, *family.aliases)
        }
        self.statements = statements
        self.read: set[str] = set()
        self.on_missing: Callable[[tree.Name], Any] = lambda _: None

    def own(self, name: tree.Name, scope: Scope) -> Any:
        """The model's own meaning of a name, if it has one."""
        self.read.add(name.text)
        found = scope.find(name.text)
        return self.on_missing(name) if found is None else found

    def value(self, name: tree.Name, scope: Scope) -> Any:
        if (found := self.own(name, scope)) is not None:
            return found
        if constant := spelling(name.text, CONSTANTS):
            return const(CONSTANTS[constant])
        raise self.unknown_value(name, scope)

    def family(self, name: str) -> Family | None:
        if name.lower().startswith("scipy."):
            return scipy_family(name[len("scipy.") :].removeprefix("stats."))
        spelt = spelling(name, self.families)
        return self.families[spelt] if spelt else None

    def is_built_in(self, name: str) -> bool:
        return bool(spelling(name, (*FUNCTIONS, *QUERIES)) or self.family(name))

    def unknown_value(self, name: tree.Name, scope: Scope) -> ModelError:
        word = name.text
        visible = [known for level in scope.chain() for known in level.names if "[" not in known]
        hint = self._defined_elsewhere(name) or FOREIGN_CONSTANTS.get(word.lower())
        if not hint and (word in FUNCTIONS or word in self.families) and len(word) > 1:
            hint = f"the built-in `{word}` needs arguments: `{word}(...)`"
        if not hint and word.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".xlsm")):
            hint = f'a file\'s name needs quotes: `"{word}"`'
            if name.span.source.name == "--set":
                hint += f", inside the shell's own: --set 'NAME=\"{word}\"'"
        hint = hint or did_you_mean(word.rpartition(".")[2], [*visible, "pi", "inf"])
        hint = hint or f"define it before this line, with `{word} = ...` or `{word} ~ ...`"
        return ModelError(f"`{word}` is not defined", name.span, hint)

    def unknown_call(self, name: tree.Name, scope: Scope, law: bool) -> ModelError:
        word = name.text
        own = [known for level in scope.chain() for known in level.names]
        known = self.families if law else [*self.families, *QUERIES, *FUNCTIONS, *own]
        hint = self._defined_elsewhere(name) or FOREIGN_NAMES.get(word.lower())
        hint = hint or FOREIGN_NAMES.get(word.rpartition(".")[2].lower())
        hint = hint or did_you_mean(word.rpartition(".")[2], known)
        if law:
            hint = hint or "`ppl plugins` lists the families; SciPy's are `scipy.NAME(...)`"
            return ModelError(f"there is no distribution `{word}`", name.span, hint)
        hint = hint or f"define it before this line: `{word}(x) = ...`"
        return ModelError(f"there is no function `{word}`", name.span, hint)

    def _defined_elsewhere(self, name: tree.Name) -> str | None:
        word, place = name.text, name.span.start
        for top in self.statements:
            for statement in walk.flattened([top]):
                if isinstance(statement, tree.For) and statement.variable.text == word:
                    return f"`{word}` exists only inside the loop on line {statement.span.line}"
                if isinstance(statement, tree.Report) and statement.label:
                    if statement.label.name.text == word and statement.span.end < place:
                        return f"`{word}` only labels a result; write its formula again here"
                elif word in (target.name.text for target in walk.targets(statement)):
                    return _misplaced(word, place, statement, word in walk.defined_names(top))
        return None


def _misplaced(word: str, place: int, statement: tree.Statement, visible: bool) -> str:
    span = statement.span
    if span.start <= place < span.end:
        return "a definition cannot use itself; a recurrence is an array: `s[t] = s[t-1] + ...`"
    if visible or place < span.start:
        return f"it is defined later, on line {span.line}: move that line up"
    return f"`{word}` on line {span.line} is local to one pass of its loop; keep it as `{word}[i]`"
