"""Normal draws from two uniforms, as a radius and an angle (Box and Muller 1958).

It costs more than inversion and guarantees less, so it runs where `via box_muller` asks for it.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ppl.plugin import Context, Decline, Guarantee, Law, Offer, Value, exponential

FROM_NORMAL: dict[str, Callable[..., Value]] = {
    "Normal": lambda z, mean, sd: mean + sd * z,
    "LogNormal": lambda z, mu, sigma: np.exp(mu + sigma * z),
    "HalfNormal": lambda z, scale: scale * abs(z),
}


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name not in FROM_NORMAL:
        return Decline(f"draws only {', '.join(FROM_NORMAL)}")
    if law.bounds is not None:
        return Decline("cannot truncate")
    cost = 135 if law.family.name == "LogNormal" else 115
    return Offer(lambda context: draw(context, law), cost, Guarantee.FIXED_UNIFORMS)


def draw(context: Context, law: Law) -> Value:
    radius = np.sqrt(2 * exponential(context.uniform()))
    angle = 2 * np.pi * context.uniform().u
    return FROM_NORMAL[law.family.name](radius * np.cos(angle), *law.parameters.values())
