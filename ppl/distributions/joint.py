"""Families that draw several things at once: copulas, and vectors such as the Dirichlet."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ppl.distributions.arguments import by_name
from ppl.distributions.law import Family, Law
from ppl.errors import ModelError


@dataclass(eq=False)
class JointFamily(Family):
    """A copula, or a vector that is as long as its first parameter.

    `prepare(names, **arguments)` checks the arguments and returns the law's parameters; `names`
    has one name per component. One of the `alternatives` may be given in place of the first
    parameter.
    """

    name: str
    kind: Literal["vector", "copula"] = field()  # required here, unlike in the base class
    parameters: tuple[str, ...]
    prepare: Callable[..., Mapping[str, Any]]
    alternatives: tuple[str, ...] = ()

    def bind(
        self,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        size: int | None = None,
        names: Sequence[str] | None = None,
    ) -> Law:
        usage = f"write {self.name}({', '.join(self.parameters)})"
        usage += "".join(f", or {name}=… for {self.parameters[0]}" for name in self.alternatives)
        given = by_name(self.name, self.parameters, args, kwargs, self.alternatives, usage)
        self._require_complete(given)
        if self.kind == "vector":
            size = self._length(given[self.parameters[0]])
        elif size is None or size < 2:
            raise ModelError(
                f"{self.name} joins two or more variables",
                hint=f"write `couple x, y with {self.name}(...)`",
            )
        if names is None or len(names) != size:
            names = [f"row {row}" for row in range(1, size + 1)]
        with np.errstate(all="ignore"):
            return Law(self, self.prepare(names, **given), size=size)

    def _require_complete(self, given: Mapping[str, Any]) -> None:
        usage = f"write {self.name}({', '.join(self.parameters)})"
        first, *others = self.parameters
        for spellings in (first, *self.alternatives), *((name,) for name in others):
            found = [f"`{name}`" for name in spellings if name in given]
            if not found:
                wanted = " or ".join(f"`{name}`" for name in spellings)
                raise ModelError(f"{self.name} needs {wanted}", hint=usage)
            if len(found) > 1:
                raise ModelError(f"{self.name} takes only one of {' and '.join(found)}")

    def _length(self, first: Any) -> int:
        if not isinstance(first, list | tuple | np.ndarray) or not len(first):
            raise ModelError(f"{self.parameters[0]} must be a list with a number per component")
        return len(first)
