"""Looking at a normal space on every scale at once."""

from __future__ import annotations

import numpy as np

FARTHEST = 37.5
"""Beyond this many standard deviations, a tail probability is too small for a double."""

_SCALES = np.array([1.0, 2.0, 4.0, 10.0])


def widened(rng: np.random.Generator, dimension: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points (dimension, count) from normals of several widths, and weights that sum to about 1.

    Widening many coordinates at once reaches nothing likely, so beyond a few dimensions each
    coordinate is widened only by chance.
    """
    chance = min(1.0, 3 / dimension)
    z = rng.standard_normal((dimension, count))
    z *= np.where(rng.random(z.shape) < chance, np.resize(_SCALES, count), 1.0)
    z = z.clip(-FARTHEST, FARTHEST)
    with np.errstate(over="ignore"):
        ratios = [
            (1 - chance + chance / s * np.exp((1 - s**-2) / 2 * z * z)).prod(axis=0)
            for s in _SCALES[1:]
        ]
        return z, len(_SCALES) / count / (1 + np.sum(ratios, axis=0))
