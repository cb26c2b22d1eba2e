"""Normal draws from NumPy's generator, which is a ziggurat (Marsaglia and Tsang 2000).

It works on plain arrays, outside the kernel. That is slower than the built-in inversion, and the
offer says so: installing this changes no model until one asks for it with `via ziggurat`.
"""

import numpy as np

from ppl.plugin import Decline, Law, Offer


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.family.name != "Normal":
        return Decline("draws only Normal")
    if law.bounds is not None:
        return Decline("cannot truncate")
    mean, sd = law.parameters.values()
    return Offer(lambda context: mean + sd * context.generate(standard_normals), cost=400)


def standard_normals(rng: np.random.Generator, size: int) -> np.ndarray:
    """`rng` is seeded by the run's seed and the samples' place in it, so results repeat."""
    return rng.standard_normal(size)
