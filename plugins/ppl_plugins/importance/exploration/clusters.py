"""Grouping points of a normal space."""

from __future__ import annotations

import numpy as np

from ppl_plugins.importance.proposal.normals import product

_SPREAD = 2.5
"""Points within this distance of their centre are one cluster."""


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between each column of `a` and each of `b`."""
    squares = (a * a).sum(axis=0)[:, None] + (b * b).sum(axis=0) - 2 * product(a.T, b)
    return np.asarray(np.sqrt(squares.clip(0)))


def apart(points: np.ndarray, gap: float) -> list[int]:
    """The columns that are at least `gap` from each one kept before them."""
    near, free = distances(points, points) < gap, np.ones(points.shape[1], bool)
    kept = []
    for place in range(len(free)):
        if free[place]:
            kept.append(place)
            free &= ~near[place]
    return kept


def clusters(points: np.ndarray, most: int) -> list[np.ndarray]:
    """k-means, started from points far apart, so that a small distant group keeps a centre."""
    features, dimension = points, len(points)
    if dimension > 8:  # distances would be mostly the noise of coordinates that do not matter
        telling = abs(points.mean(axis=1, keepdims=True)) > 1.5
        features = points * (telling | (abs(points) > np.sqrt(2 * np.log(dimension)) + 0.5))
        features = features[features.any(axis=1)]
    chosen, gaps = [0], distances(features[:, :1], features)[0]
    while len(chosen) < most and gaps.max() > _SPREAD + 0.3 * min(dimension, 8):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distances(features[:, chosen[-1:]], features)[0])
    centres = features[:, chosen]
    for _ in range(3):
        labels = distances(centres, features).argmin(axis=0)
        groups = [labels == label for label in np.flatnonzero(np.bincount(labels))]
        centres = np.column_stack([features[:, group].mean(axis=1) for group in groups])
    return [points[:, group] for group in groups]
