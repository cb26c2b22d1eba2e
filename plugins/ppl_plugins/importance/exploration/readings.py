"""A point of the normal space, in the model's own variables."""

from __future__ import annotations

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
            if len(variable.loops) + bool(variable.law.size) <= 1
            and variable.law.family.kind != "copula"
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


def _picked(problem: Problem, variable: Variable, pick: Value) -> Node:
    if size := variable.law.size:
        return Draw(variable, [], variable.law.operands, np.clip(pick, 0, size - 1)).node()
    if not variable.loops:
        return problem.draw(variable)
    return in_pass(variable.loops[0], pick, problem.draw(variable))


def _labels(variable: Variable) -> list[str]:
    if not (variable.loops or variable.law.size):
        return [variable.name]
    if "," in variable.name:  # as in `(x, y) ~ MultiNormal(...)`
        return [name.strip("() ") for name in variable.name.split(",")]
    count = variable.law.size or variable.loops[0].most_passes or _PASSES_OF_A_RANDOM_LOOP
    return [f"{variable.name}[{variable.first + k}]" for k in range(min(count, _MOST_PASSES))]
