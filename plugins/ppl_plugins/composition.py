"""A mixture by composition: one uniform picks the component, which is then drawn by itself.

It wins where weights or components vary by sample, since inversion must then search the cdf.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from ppl.plugin import Context, Decline, Law, Offer, Value

DEDICATED_COST = 600
"""About the most that a component costs, given a sampler of its own where inversion is slow."""


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name != "Mixture":
        return Decline("draws only Mixture")
    if law.bounds is not None:
        return Decline("cannot truncate")
    laws = [part for part in law.parameters["components"] if isinstance(part, Law)]
    cost = 40 + sum(20 + min(part.quantile_cost, DEDICATED_COST) for part in laws)
    return Offer(lambda context: draw(context, **law.parameters), cost)


def draw(context: Context, components: Sequence[Law | Value], weights: Sequence[Value]) -> Value:
    *starts, total = itertools.accumulate(weights)
    place = context.uniform().u * total
    x, *others = (context.draw(part) if isinstance(part, Law) else part for part in components)
    for start, other in zip(starts, others, strict=True):
        x = np.where(place > start, other, x)
    return np.where(np.isnan(total), total, x)
