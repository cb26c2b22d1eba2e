"""What a method says to the planner."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ppl.distributions import Law
from ppl.graph.model import Statistic, Variable
from ppl.graph.node import Node, Value
from ppl.planner.address import Points
from ppl.planner.context import Context
from ppl.planner.offers import Guarantee
from ppl.planner.space import Space

REPLICATES = 32
REPLICATE_BITS = 35
"""A run is `REPLICATES` series of samples. Series r starts at sample r · 2^`REPLICATE_BITS`."""


class Warp(NamedTuple):
    """Another distribution over the normal space of a `Problem`.

    `z` gives a sample's coordinate in one dimension. `log_weight` is the logarithm of the standard
    normal density over the new one, at the sample.
    """

    z: Callable[[Value], Value]
    log_weight: Value


@dataclass(frozen=True)
class Region:
    """A way in which a rare event happens: its share, and its most likely point."""

    share: float
    point: dict[str, float]


@dataclass(frozen=True)
class Method:
    """A way to reduce an estimate's error. Every field is optional.

    Choice
        `bid` is the gain expected over plain sampling, and `reason` is for `ppl explain`. When no
        method is named, the highest bids that do not clash are taken.
    Samplers
        A sampler must give what it `requires`, and should give what it `prefers` unless that costs
        more than `premium` times another offer.
    Points
        `points` supplies the uniforms; one method at most may. `unit` is then what is independent:
        each sample, each pair 2k and 2k + 1, or each replicate. A replicate runs as blocks of a
        power of two, aligned to their size, with the parameters `replicate`, `start` and `count`.
        Points `fitted` to one problem are not shared with other queries.
    Weights
        `laws` replace those of some variables, each with its `log_weights` entry. Or `warp` moves
        a whole normal space: `space`, or else the problem's. A mean is estimated as its entry in
        `baselines`, or 0, plus the weighted mean of the rest. No weight is above `max_weight`, and
        an undefined sample with a weight below `negligible` is a note rather than an error.
        `doubt(statistic, half_width)` says why an interval that narrow cannot be trusted.
    Controls
        `controls` have mean zero. Each estimate is regressed on them.
    """

    bid: float = 1.0
    reason: str = ""
    requires: Guarantee = Guarantee.NONE
    prefers: Guarantee = Guarantee.NONE
    premium: float = math.inf
    points: Points | None = None
    unit: Literal["sample", "pair", "replicate"] = "sample"
    fitted: bool = False
    laws: Mapping[Variable, Law] = field(default_factory=dict)
    log_weights: Mapping[Variable, Node] = field(default_factory=dict)
    warp: Callable[[Context], Warp] | None = None
    space: Space | None = None
    baselines: Mapping[Statistic, float] = field(default_factory=dict)
    max_weight: float = math.inf
    negligible: float = 0.0
    doubt: Callable[[Statistic, float], str | None] | None = None
    controls: tuple[Node, ...] = ()
    regions: Mapping[Statistic, Sequence[Region]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def weighted(self) -> bool:
        return bool(self.laws or self.warp)
