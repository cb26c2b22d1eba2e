"""A point of the normal space, in the model's own variables."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.plugin import Node, Problem, Variable

_FEW = 6
_MOST_PASSES = 2048
_PASSES_OF_A_RANDOM_LOOP = 64


class Readings:
    """`columns` has each variable's value; in a loop, that in the pass numbered `pick`."""

    def __init__(self, problem: Problem, pick: Node) -> None:
        scenario = problem.scenarios[0]
        self.columns: list[Node] = []
        self._labels: list[list[str]] = []
        for variable in problem.variables:
            named = scenario.names.get(variable.name) if variable in scenario.variables else None
            first = 1 if named is None or named.first is None else named.first
            if variable in scenario.draws and len(variable.loops) <= 1:
                self.columns.append(_in_pass(problem.draw(variable), variable, pick))
                self._labels.append(_labels(variable, first + _skipped(variable, named)))
            elif named is not None and not variable.loops:
                for place, node in enumerate(named.nodes[: 4 * _FEW]):
                    self.columns.append(node)
                    self._labels.append([f"{variable.name}[{first + place}]"])

    def at(
        self, read: Callable[[np.ndarray, np.ndarray], np.ndarray], z: np.ndarray
    ) -> list[dict[str, float]]:
        """For each of the points `z`, its variables. Of a long array, only those that stand out."""
        passes = np.arange(max(map(len, self._labels), default=1))
        usual = read(np.zeros((len(z), 1)), passes)
        return [self._shown(read(point[:, None], passes), usual) for point in z.T]

    def _shown(self, rows: np.ndarray, usual: np.ndarray) -> dict[str, float]:
        shown = {}
        for labels, row, typical in zip(self._labels, rows, usual, strict=True):
            places = np.flatnonzero(np.isfinite(row[: len(labels)]))
            if len(places) > _FEW:
                moved = abs(row[places] - np.nan_to_num(typical[places]))
                farthest = np.argsort(-moved, kind="stable")[:_FEW]
                places = np.sort(places[farthest[moved[farthest] > moved.max() / 2]])
            shown.update({labels[place]: float(row[place]) for place in places})
        return shown


def _in_pass(value: Node, variable: Variable, pick: Node) -> Node:
    if not variable.loops:
        return value
    (loop,) = variable.loops
    return loop.reduce(np.nan, lambda kept: np.where(loop.counter == pick, value, kept))


def _skipped(variable: Variable, named: object) -> int:
    """The elements of an array that come before its loop's, as `s[0]` does."""
    passes = variable.loops[0].most_passes if variable.loops else None
    return max(len(getattr(named, "nodes", ())) - passes, 0) if passes else 0


def _labels(variable: Variable, first: int) -> list[str]:
    if not variable.loops:
        return [variable.name]
    count = min(variable.loops[0].most_passes or _PASSES_OF_A_RANDOM_LOOP, _MOST_PASSES)
    return [f"{variable.name}[{first + place}]" for place in range(count)]
