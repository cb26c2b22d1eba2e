"""Looking at a normal space on every scale at once."""

from __future__ import annotations

import numpy as np

_SCALES = (1.0, 2.0, 4.0, 10.0)


def widened(rng: np.random.Generator, dimension: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points (dimension, count) from normals of several widths, and their log weights.

    Widening many coordinates at once reaches nothing likely, so beyond a few dimensions each
    coordinate is widened only by chance.
    """
    chance = min(1.0, 3 / dimension)
    scale = np.resize(_SCALES, count)
    z = rng.standard_normal((dimension, count))
    z *= np.where(rng.random(z.shape) < chance, scale, 1.0)
    with np.errstate(divide="ignore"):
        stay = np.log(1 - chance)
    ratios = [
        np.logaddexp(stay, np.log(chance / s) + (1 - s**-2) / 2 * z * z).sum(axis=0)
        for s in _SCALES
    ]
    return z, np.log(len(_SCALES)) - np.logaddexp.reduce(ratios)
