"""The inverse Gaussian as one of the two roots of a chi-squared draw.

Michael, Schucany and Haas (1976). It needs no table, so it serves random parameters.
"""

from __future__ import annotations

import numpy as np

from ppl.plugin import Context, Decline, Guarantee, Law, Offer, Value


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name != "InverseGaussian":
        return Decline("draws only InverseGaussian")
    if law.bounds is not None:
        return Decline("cannot truncate")
    return Offer(lambda context: draw(context, **law.parameters), 150, Guarantee.FIXED_UNIFORMS)


def draw(context: Context, mean: Value, shape: Value) -> Value:
    w = context.uniform().z ** 2 * (mean / shape / 2)
    # The roots are mean * larger and mean / larger. The paper's form of the smaller one cancels.
    larger = 1 + w + np.sqrt(w) * np.sqrt(w + 2)
    point = context.uniform()
    return mean * np.where(point.v * larger < point.u, larger, 1 / larger)
