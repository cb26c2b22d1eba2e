"""`density` and `logdensity`: a law from a formula, known up to a constant.

The formula's graph shows what a black box would hide. It is rewritten in logarithms, so that far
modes neither underflow nor overflow, and its parts' zeros and peaks mark where to look closely.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ppl.backend import evaluate
from ppl.distributions.arguments import require, scalar
from ppl.distributions.declared import Declared
from ppl.distributions.distribution import Distribution
from ppl.distributions.formulas import Formulas
from ppl.distributions.law import Family, Law, show
from ppl.distributions.numerics.control import traced
from ppl.distributions.numerics.logarithm import Signed, rearranged, signed_log, term_of
from ppl.distributions.numerics.peaks import peaks, scan, summits, zeros
from ppl.distributions.univariate import UnivariateLaw
from ppl.errors import ModelError
from ppl.graph import logic
from ppl.graph.lanes import SAMPLE, parameter
from ppl.graph.loops import Loop
from ppl.graph.node import Node, Table, Value, as_node
from ppl.graph.ops import F64
from ppl.graph.walk import order, substitute

_ARGUMENT = "density argument"
_X = Table(np.zeros(1), _ARGUMENT)[SAMPLE]
_PASS = Table(np.zeros(1), "pass")[SAMPLE]
_MOST_PARTS = 100
_MOST_TERMS = 5000
_MOST_LANDMARKS = 300
_COMPARISONS = {"lt", "le", "eq", "less", "less_equal", "minimum", "maximum"}
_NEGATIVE = "the density is negative at {}"
_FAMILY = Family()
_FAMILY.name = "density"


def density_law(
    expression: Callable[[Value], Value], low: Value, high: Value, *, logarithm: bool, text: str
) -> Law:
    """The law on [low, high] whose density, or its `logarithm`, is proportional to `expression`."""
    low, high = scalar("the lower end", low), scalar("the upper end", high)
    high = require(
        high, low < high, "the range is empty: its upper end, {}, is not above the lower"
    )
    inputs = _inputs(as_node(expression(_X)))
    parameters = {"low": low, "high": high, "inputs": inputs}
    law = DensityLaw(_FAMILY, parameters, None, None, expression, inputs, logarithm, text)
    law.distribution  # noqa: B018 (making it finds a density that is negative or diverges)
    return law


@dataclass(frozen=True, eq=False)
class DensityLaw(UnivariateLaw):
    """`inputs` are what `expression` reads that varies; that parameter replaces them."""

    expression: Callable[[Value], Value] = as_node
    inputs: Sequence[Node] = ()
    logarithm: bool = False
    text: str = ""

    def _name(self) -> str:
        ends = show([self.parameters["low"], self.parameters["high"]])
        return f"{'log' * self.logarithm}density {self.text} on {ends}"

    def _formula(self, x: Node) -> Node:
        pairs = zip(self.inputs, self.parameters["inputs"], strict=True)
        marker = parameter(_ARGUMENT)  # so that nothing inside x is replaced
        formula = as_node(self.expression(marker if self.inputs else x))
        if not self.inputs:
            return formula
        return substitute([formula], {marker.id: x} | {old.id: new for old, new in pairs})[0]

    def _untruncated(self) -> Distribution:
        low, high, inputs = self.parameters.values()
        formulas = _Density(self._formula, self.logarithm, low, high, *inputs)
        distribution = Declared(formulas)
        if distribution.constant:
            formulas.check()
            distribution.log_total  # noqa: B018
        return distribution


class _Density(Formulas):
    normalised = False

    def __init__(
        self,
        formula: Callable[[Node], Node],
        logarithm: bool,
        low: Value,
        high: Value,
        *inputs: Value,
    ) -> None:
        self._formula, self._logarithm, self._low, self._high = formula, logarithm, low, high
        self._varying = next(filter(traced, inputs), None)

    @property
    def support(self) -> tuple[Value, Value]:
        return self._low, self._high

    def logpdf(self, x: Value) -> Value:
        if traced(x, self._varying):
            sign, log = self._signed(as_node(x))
            return logic.check(log, ~as_node(sign < 0) | (log == -np.inf), _NEGATIVE, x)
        sign, log = _at(self._at_argument, x)
        return np.where(sign < 0, -np.inf, log)

    def landmarks(self) -> Sequence[float]:
        return self._landmarks

    def check(self) -> None:
        """Refuses a formula that is negative or undefined on more than stray points."""
        marks = np.unique([*self._landmarks, *filter(np.isfinite, self.support)])
        x = np.unique(np.append(scan(*self.support), marks[:-1] / 2 + marks[1:] / 2))
        sign, log, *parts = _at([*self._at_argument, *_parts(self._formula(_X))], x)
        # Rounding can take a formula just below zero, and overflow can leave it undefined.
        top = np.max(log + np.log(np.gradient(x)), initial=-np.inf, where=np.isfinite(log))
        negative = (sign < 0) & (log + np.log(np.gradient(x)) > top - 30)
        tame = np.all([~np.isinf(part) for part in parts], axis=0) & (abs(x) > 1e-30)
        inside = (x - self._low > 1e-9 * abs(x)) & (self._high - x > 1e-9 * abs(x))
        undefined = np.isnan(log) & tame & inside
        for fault, what in (negative, "negative"), (undefined[:-1] & undefined[1:], "undefined"):
            if fault.any():
                places = x[: len(fault)][fault]
                place = places[np.argmin(abs(np.log(abs(places))))]
                raise ModelError(
                    f"the density is {what} at {place:.6g}",
                    hint="narrow the range after `on`, or write `if ... then ... else 0`",
                )

    def _signed(self, x: Node) -> Signed:
        formula = rearranged(self._formula(x))
        return (1.0, formula) if self._logarithm else signed_log(formula)

    @functools.cached_property
    def _at_argument(self) -> list[Node]:
        return [as_node(part) for part in self._signed(_X)]

    @functools.cached_property
    def _landmarks(self) -> list[float]:
        found = peaks(self.logpdf, *self.support, self._summits())
        for part in _parts(self._formula(_X))[:_MOST_PARTS]:
            if part.op in _COMPARISONS:
                found += zeros(_function(part.args[0] - part.args[1]), *self.support)
            elif part.op in ("add", "subtract", "log"):
                found += zeros(_function(part), *self.support)
            elif part.op in ("exp", "power"):
                found += peaks(_function(part.args[-1]), *self.support)
        return list(dict.fromkeys(found))[:_MOST_LANDMARKS]

    def _summits(self) -> list[float]:
        """Where each term of a `sum` over a range peaks."""
        found: list[float] = []
        for part in _parts(self._formula(_X)):
            if (term := term_of(part, "add")) is not None:
                loop = Loop.of(part.args[0])
                if 0 < (count := loop.most_passes or 0) <= _MOST_TERMS:
                    log = substitute([as_node(signed_log(term)[1])], {loop.counter.id: _PASS})
                    found += [*summits(functools.partial(_in_pass, log), count, *self.support)]
        return found


def _at(nodes: Sequence[Node], x: Value) -> list[np.ndarray]:
    if not np.size(x):
        return [x for _ in nodes]
    values = evaluate(nodes, {_ARGUMENT: np.ravel(x)}, np.size(x))
    return [value.reshape(np.shape(x)) for value in values]


def _in_pass(nodes: Sequence[Node], passes: np.ndarray, x: np.ndarray) -> np.ndarray:
    return evaluate(nodes, {_ARGUMENT: x, "pass": passes}, len(x))[0]


def _function(node: Node) -> Callable[[np.ndarray], np.ndarray]:
    return lambda x: _at([node], x)[0]


def _parts(formula: Node) -> list[Node]:
    """The numbers in `formula` that depend on its argument, outside its loops."""
    return [node for node in _dependent(formula) if node.dtype == F64 and not node.loops]


def _dependent(formula: Node) -> list[Node]:
    """The nodes that depend on the argument, or belong to a loop inside the formula."""
    found: dict[int, Node] = {}
    for node in order([formula]):
        if node is _X or node.loops - formula.loops or any(arg.id in found for arg in node.args):
            found[node.id] = node
    return list(found.values())


def _inputs(formula: Node) -> list[Node]:
    """The largest parts of `formula` that vary, and have nothing to do with its argument."""
    inside = {node.id: node for node in _dependent(formula)}
    edge = [formula, *(arg for node in inside.values() if node is not _X for arg in node.args)]
    return [n for n in dict.fromkeys(edge) if n.id not in inside and (n.random or n.loops)]
