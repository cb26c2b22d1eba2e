"""Checks of one sampler on one law. Each returns what is wrong, or None."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ppl.backend import Block, Program, load
from ppl.distributions import Law
from ppl.errors import ModelError, Source, Span
from ppl.graph.lanes import parameter
from ppl.graph.model import Options
from ppl.graph.node import Node, Value
from ppl.graph.point import LEAST_UNIFORM, Point
from ppl.graph.walk import order
from ppl.planner.address import Address, independent
from ppl.planner.choice import ask
from ppl.planner.lowering import trace
from ppl.planner.offers import Decline, Guarantee, Offer
from ppl.planner.registry import PluginError, Registry
from ppl.testing.catalogue import Case
from ppl.testing.fit import both_tails, misfit

_DRAWS, _FEW = 2**18, 2**9
_WORK = 2**27
"""Additions to spend on one law: a costly sampler gets fewer draws."""
_COSTLIEST_FORCED = 2000

_Slots = dict[tuple[int, ...], tuple[int | None, ...]]
"""The uniforms that a sampler asked for, each with the extents of the loops around it."""


@dataclass(frozen=True)
class Trial:
    registry: Registry
    name: str
    case: Case
    offer: Offer
    via: Options | None

    @classmethod
    def offered(cls, registry: Registry, name: str, case: Case) -> Trial | None:
        """The trial, if the sampler draws this law, either of its own accord or when asked to.

        A sampler that has to be asked may accept laws that it is far too slow for: those are left.
        """
        for via in None, Options(name, Span(Source(name, ""), 0, 0)):
            try:
                offer = ask(registry, name, case.law, via)
            except PluginError:
                raise
            except ModelError:
                return None
            if not isinstance(offer, Decline) and (via is None or offer.cost <= _COSTLIEST_FORCED):
                return cls(registry, name, case, offer, via)
        return None

    def checks(self) -> dict[str, Callable[[], str | None]]:
        claims = {
            Guarantee.MONOTONE: self.monotone,
            Guarantee.ONE_UNIFORM: self.one_uniform,
            Guarantee.FIXED_UNIFORMS: self.fixed_uniforms,
        }
        checks = [self.support, self.fit, self.extreme_uniforms, self.repeats]
        checks += [check for claim, check in claims.items() if claim in self.offer.guarantees]
        return {check.__name__.replace("_", " "): check for check in checks}

    def support(self) -> str | None:
        return self._each_part(self._draws, _outside)

    def fit(self) -> str | None:
        """Of a copula's margins too. Nothing is known here of a vector's."""
        if self.case.law.family.kind == "vector":
            return None
        return self._each_part(self._draws, misfit)

    def extreme_uniforms(self) -> str | None:
        """A third of the uniforms are the smallest or the largest there are."""
        return self._each_part(self._run(stretch=0.5), _outside)

    def repeats(self) -> str | None:
        """The seed decides the draws, wherever a block starts and however often it is traced."""
        middle = self._run(start=_FEW)
        if not np.array_equal(middle, self._draws[:, _FEW : 2 * _FEW], equal_nan=True):
            return "the same seed gave other draws"
        if _constants(self._trace()[1]) != _constants(self._traced[1]):
            return "its formula changes each time it is traced"
        if np.array_equal(self._run(start=_FEW, seed=2), middle) and len(np.unique(middle)) > 100:
            return "another seed gave the same draws"
        return None

    def fixed_uniforms(self) -> str | None:
        retries = any(None in extents for extents in self._traced[0].values())
        return self._generates() or ("it retries" if retries else None)

    def one_uniform(self) -> str | None:
        count = sum(math.prod(filter(None, extents)) for extents in self._traced[0].values())
        excess = count > (self.case.law.size or 1)
        return self.fixed_uniforms() or (f"it uses {count} uniforms" if excess else None)

    def monotone(self) -> str | None:
        """Each uniform in turn is raised, by steps both tiny and large."""
        before = self._draws[:, : 4 * _FEW]
        for slot in range(len(self._traced[0])):
            after = self._run(count=4 * _FEW, raised=slot)
            for i, j in np.argwhere(after < before - 1e-13 * abs(before))[:1]:
                return f"a larger uniform took a draw from {before[i, j]:.9g} to {after[i, j]:.9g}"
        return self._generates()

    def _generates(self) -> str | None:
        found = any(node.op == "generated" for node in order(self._traced[1]))
        return "it calls a generator" if found else None

    def _trace(self) -> tuple[_Slots, list[Node]]:
        """Parameters distort the uniforms, so that one kernel serves every check."""
        slots: _Slots = {}

        def point(address: Address) -> Point:
            slots[address.slot] = address.extents
            u = independent(address).u
            u = u + (u - 0.5) * parameter("stretch")
            is_raised: Value = parameter("raised") == list(slots).index(address.slot)
            u = np.where(is_raised, u + (1 - u) * independent(Address("step")).u ** 4, u)
            u = np.clip(u, LEAST_UNIFORM, 1 - LEAST_UNIFORM)
            return Point(u, 1 - u, least=LEAST_UNIFORM)

        nodes = trace(self.registry, self.case.law, self.name, point, self.via)
        if not isinstance(nodes, list):
            return slots, [nodes]
        if self.case.law.family.kind == "copula":
            return slots, [Point.unpack(nodes[i]).u for i in sorted({0, 1, len(nodes) - 1})]
        return slots, nodes

    @functools.cached_property
    def _traced(self) -> tuple[_Slots, list[Node]]:
        return self._trace()

    @functools.cached_property
    def _program(self) -> Program:
        return Program(columns=tuple(self._traced[1]))

    @functools.cached_property
    def _draws(self) -> np.ndarray:
        work = max(self.offer.cost * (self.case.law.size or 1), 1)
        return self._run(count=int(np.clip(_WORK / work, 8 * _FEW, _DRAWS)))

    def _run(
        self, start: int = 0, count: int = _FEW, seed: int = 1, stretch: float = 0, raised: int = -1
    ) -> np.ndarray:
        arguments = {"seed": np.uint64(seed), "stretch": float(stretch), "raised": float(raised)}
        return np.array(load(self._program).run(Block(start, count, arguments, keep=True)).columns)

    def _each_part(
        self, draws: np.ndarray, check: Callable[[Law, np.ndarray], str | None]
    ) -> str | None:
        parts = self.case.parts
        for turn, part in enumerate(parts):
            law = self.registry.families["Uniform"](0, 1) if part.family.kind == "copula" else part
            for row in draws:
                if problem := check(law, row[turn :: len(parts)]):
                    return f"as {part}, {problem}" if len(parts) > 1 else problem
        return None


def _outside(law: Law, draws: np.ndarray) -> str | None:
    inside = np.isfinite(draws)
    if law.size is None:
        low, high = law.support
        least, most = law.quantile(both_tails(np.array([1e-40])))
        overflows = np.where(draws < 0, least < -1e290, most > 1e290)
        inside = (inside | overflows) & (draws >= low) & (draws <= high)
        if law.discrete:
            values, back = np.unique(draws, return_inverse=True)
            inside &= (law.logpdf(values) > -np.inf)[back]
    return None if inside.all() else f"drew {draws[~inside][0]:.17g}, which the law cannot give"


def _constants(nodes: list[Node]) -> list[bytes]:
    """The numbers and tables in a formula."""
    return [
        np.asarray(node.attr if node.op == "const" else node.attr.values).tobytes()
        for node in order(nodes)
        if node.op in ("const", "take")
    ]
