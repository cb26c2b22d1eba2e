"""What a sampler is given to draw with."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ppl.distributions import Law
from ppl.graph.loops import FEW_ATTEMPTS, Loop
from ppl.graph.node import Node, Value, as_node, astype, make
from ppl.graph.ops import BOOL
from ppl.graph.point import Point
from ppl.planner.address import Address, Points
from ppl.planner.choice import choose
from ppl.planner.offers import Guarantee, Offer
from ppl.planner.registry import PluginError, Registry, blamed_on

_DEEPEST = 8


@dataclass(frozen=True)
class Context:
    """A sampler's source of randomness. Everything it returns is a formula, traced once."""

    _registry: Registry
    _points: Points
    _address: Address
    _prefers: Guarantee = Guarantee.NONE
    _authors: tuple[str, ...] = ()
    _slots: Iterator[int] = field(default_factory=itertools.count)
    attempts: list[Node] = field(default_factory=list)

    def uniform(self) -> Point:
        """A new uniform, independent of the others."""
        return self._points(self._next())

    def each(self, size: int) -> Callable[[Value], Context]:
        """`size` independent contexts, as a function of a position counted from 0."""
        address = self._next()
        return lambda position: self._within(_inside(address, position, size))

    def uniforms(self, size: int) -> Callable[[Value], Point]:
        """`size` new uniforms, as a function of a position counted from 0."""
        context = self.each(size)
        return lambda position: context(position).uniform()

    def draw(self, law: Law, at: Point | None = None) -> Value:
        """A draw of another law by its best sampler, or with `at`, its quantile at that point."""
        if at is not None:
            return law.quantile(at)
        choice = choose(self._registry, law, prefers=self._prefers)
        return self.run(choice.name, choice.offer)

    def retry(
        self,
        attempt: Callable[[Context], tuple[Value, Value]],
        limit: int = 1000,
        where: Value = True,
    ) -> Value:
        """The value of the first `attempt(context)` that returns `(True, value)`.

        After `limit` refusals the draw is undefined, which is an error. A sample for which
        `where` is false makes no attempt, and is undefined too.
        """
        address = self._next()

        def attempted(number: Value) -> tuple[Value, Value]:
            inside = dataclasses.replace(_inside(address, number, None), retried=True)
            accepted, value = attempt(self._within(inside))
            return astype(as_node(accepted), BOOL), np.where(accepted, value, np.nan)

        # Out of the loop, a first attempt that nearly always succeeds has its draws made ahead.
        made = int(0 < limit <= FEW_ATTEMPTS and where is True)
        settled, first = attempted(0.0) if made else (as_node(False), np.nan)
        loop = Loop(np.where(~settled & where, limit - made, 0))
        accepted, value = attempted(loop.counter + made)
        loop.stop_when(accepted)
        kept, count = loop.carry(first), loop.carry(float(made))
        loop.advance(kept, value)
        loop.advance(count, loop.counter + (made + 1))
        self.attempts.extend(loop.finals([count]))
        return loop.finals([kept])[0]

    def generate(self, function: Callable[..., np.ndarray], *args: Value) -> Value:
        """`function(rng, *arrays, size)`, called on plain arrays with a seeded NumPy generator."""
        address = self._next()
        operands = [address.key, *map(as_node, address.indices), *map(as_node, args)]
        checked = _Generator(function, self._authors[-1])
        return make("generated", operands, (checked, len(address.indices)))

    def run(self, name: str, offer: Offer) -> Any:
        """Traces the offer of the plugin `name`."""
        if len(self._authors) >= _DEEPEST:
            raise PluginError.of(name, "keeps asking for draws that it is itself chosen for")
        with blamed_on(name), np.errstate(all="ignore"):  # Constants take both sides of a choice.
            return offer.draw(dataclasses.replace(self, _authors=(*self._authors, name)))

    def _next(self) -> Address:
        return dataclasses.replace(self._address, slot=(*self._address.slot, next(self._slots)))

    def _within(self, address: Address) -> Context:
        return dataclasses.replace(self, _address=address, _slots=itertools.count(), attempts=[])


def _inside(address: Address, index: Value, extent: int | None) -> Address:
    indices, extents = (*address.indices, index), (*address.extents, extent)
    return dataclasses.replace(address, indices=indices, extents=extents, uneven=False)


@dataclass(frozen=True)
class _Generator:
    """A plugin's array function, with its faults given its name."""

    function: Callable[..., np.ndarray]
    author: str

    def __call__(self, *args: Any) -> np.ndarray:
        with blamed_on(self.author):
            values = np.asarray(self.function(*args), dtype=float)
        if values.shape != (args[-1],):
            raise PluginError.of(self.author, f"returned shape {values.shape} for {args[-1]} draws")
        return values
