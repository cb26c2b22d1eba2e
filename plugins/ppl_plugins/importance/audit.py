"""Testing a proposal against what a fresh, independent search finds.

A proposal's own samples cannot show a region that it misses: their weights look healthy.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ppl.plugin import Statistic
from ppl_plugins.importance.exploration.sample import Sample
from ppl_plugins.importance.influence import TOLERATED
from ppl_plugins.importance.proposal.mixture import Mixture

_CRITICAL = 2.0
_ADVICE = "write the event with `min`, `max` and `or` in sight, or name a proposal"


@dataclass(frozen=True, eq=False)
class Audit:
    """`own` was drawn from the proposal, and `held_out` from the fresh search's findings.

    `weights` are those that the proposal would give the held-out points. The proposal is `noisy`
    if random numbers that it cannot steer affect the result.
    """

    proposal: Mixture
    own: Sample
    held_out: Sample
    weights: np.ndarray
    noisy: bool

    def size(self, statistic: Statistic) -> float:
        return float((self.own.weight * self.own.terms[statistic]).sum())

    def doubt(self, statistic: Statistic, half_width: float) -> str | None:
        """Why a run that ends with this half-width may be wrong by more."""
        if statistic not in self.own.terms or not half_width > 0:
            return None
        size = self.size(statistic)
        if size == 0:
            found = self.held_out.terms[statistic].any()
            return f"the search could not settle on a proposal; {_ADVICE}" if found else None
        drawn = self.own.weight * self.own.terms[statistic] / size
        variance = max(len(drawn) * (drawn**2).sum() - 1, 0.5)
        precision = half_width / size
        samples = variance * (_CRITICAL / precision) ** 2
        # A term this large would move the estimate by a standard error, so the run has met none.
        unmet = samples * precision / _CRITICAL
        terms = self.held_out.terms[statistic] / size
        missed = (self.held_out.weight * terms)[self.weights * terms > unmet].sum()
        if missed > TOLERATED * precision:
            return (
                f"a second search found a region, worth {missed:.2g} times the estimate, that the "
                f"proposal hardly samples; {_ADVICE}"
            )
        typical = (drawn * self.own.terms[statistic]).sum() / size
        if self.noisy and typical / self.proposal.shares[0] > unmet:
            return (
                "the result depends on draws that the search cannot steer, in a very long loop or "
                "a sampler that retries, and they may hide a region; shorten the loop"
            )
        return None
