"""A point of the normal space, in the model's own variables."""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np

from ppl.plugin import Draw, Node, Problem, Statistic, Value, Variable, roots_of, variables_of
from ppl_plugins.importance.exploration.margins import in_pass

_FEW = 6
_MOST_PASSES = 2048
_PASSES_OF_A_RANDOM_LOOP = 192


class Readings:
    """`columns` has each variable's value: of a loop or a joint law, the one numbered `pick`."""

    def __init__(self, problem: Problem, pick: Node) -> None:
        self._variables = [
            variable
            for variable in problem.variables
            if not (variable.loops and variable.law.size) and variable.law.family.kind != "copula"
        ]
        self.columns = [_picked(problem, variable, pick) for variable in self._variables]

    def at(
        self,
        read: Callable[[np.ndarray, np.ndarray], np.ndarray],
        z: np.ndarray,
        statistic: Statistic,
    ) -> list[dict[str, float]]:
        """The statistic's variables at each point. Of a long array, only those that stand out."""
        used = variables_of(roots_of([statistic]))
        labels = [_labels(variable) if variable in used else [] for variable in self._variables]
        picks = np.arange(max(map(len, labels), default=1))
        usual = read(np.zeros((len(z), 1)), picks)
        return [_shown(labels, read(point[:, None], picks), usual) for point in z.T]


def _shown(labels: list[list[str]], rows: np.ndarray, usual: np.ndarray) -> dict[str, float]:
    shown = {}
    for names, row, typical in zip(labels, rows, usual, strict=True):
        places = np.flatnonzero(np.isfinite(row[: len(names)]))
        if len(places) > _FEW:
            moved = abs(row[places] - np.nan_to_num(typical[places]))
            farthest = np.argsort(-moved, kind="stable")[:_FEW]
            places = np.sort(places[farthest[moved[farthest] >= moved.max() / 2]])
        shown.update({names[place]: float(row[place]) for place in places})
    return shown


def _picked(problem: Problem, variable: Variable, pick: Value) -> Value:
    if size := variable.law.size:
        return Draw(variable, [], variable.law.operands, np.clip(pick, 0, size - 1)).node()
    value: Value = problem.draw(variable)
    for loop, extent in zip(variable.loops[::-1], _extents(variable)[::-1], strict=True):
        value, pick = in_pass(loop, pick % extent, value), np.floor((pick + 0.5) / extent)
    return value


def _extents(variable: Variable) -> list[int]:
    return [loop.most_passes or _PASSES_OF_A_RANDOM_LOOP for loop in variable.loops]


def _labels(variable: Variable) -> list[str]:
    if "," in variable.name:  # as in `(x, y) ~ MultiNormal(...)`
        return [name.strip("() ") for name in variable.name.split(",")]
    spans = zip(variable.firsts, _extents(variable), strict=True)
    ranges = [range(1, size + 1)] if (size := variable.law.size) else []
    ranges += [range(first, first + min(extent, _MOST_PASSES)) for first, extent in spans]
    indices = itertools.islice(itertools.product(*ranges), _MOST_PASSES)
    return [variable.name + "".join(f"[{k}]" for k in index) for index in indices]
