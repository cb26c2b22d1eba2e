"""How a mixture's samples are divided among its components."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ppl_plugins.importance.mixture import Mixture
from ppl_plugins.importance.normals import Normal
from ppl_plugins.importance.steps import Steps

_EVEN = 0.15  # of the shares, spread evenly, since a small region's share is poorly known
_NEGLIGIBLE = 1e-8


def blend(
    standard: Normal,
    others: Sequence[Normal],
    steps: Steps | None,
    weights: Sequence[float],
    nominal: float,
) -> Mixture:
    """`weights` are those of `others` and `steps`, which share what `nominal` leaves."""
    if not weights:
        return Mixture([standard], None, np.ones(1))
    shares = (1 - _EVEN) * np.array(weights) / sum(weights) + _EVEN / len(weights)
    nominal = min(nominal, 0.9)
    return Mixture([standard, *others], steps, np.append(nominal, (1 - nominal) * shares))


def claims_of(shares: np.ndarray, densities: np.ndarray) -> np.ndarray:
    """The chance that each component drew each point."""
    claims = shares[:, None] * densities
    return np.asarray(claims / np.maximum(claims.sum(axis=0), 1e-300))


def useful_shares(mixture: Mixture, densities: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """The likeliest shares, with zero for each component that does not lower the variance."""
    shares = _likeliest(mixture.shares, densities, mass)
    shares = np.where(shares < _NEGLIGIBLE, 0.0, shares)
    shares[0] = max(shares[0], 1e-3)
    drawn = (1 - _EVEN) * shares + _EVEN * (shares > 0) / np.count_nonzero(shares)
    mixed = np.einsum("k,kn->n", drawn, densities)
    square = drawn.sum() * (mass / np.maximum(mixed, 1e-300)).sum()
    for place in (place for place in np.argsort(shares) if place and shares[place]):
        without = mixed - drawn[place] * densities[place]
        # One that does most to cover its own hits stays: it also guards places not yet sampled.
        alone = without < (0.3 if shares[place] > 1e-3 else 0.01) * mixed
        if (mass * alone).sum() > 0.2 * shares[place]:
            continue
        after = (drawn.sum() - drawn[place]) * (mass / np.maximum(without, 1e-300)).sum()
        if after < square * (1.15 if place == len(mixture.normals) else 1.002):  # steps cost more
            shares[place], drawn[place], mixed, square = 0, 0, without, after
    return _likeliest(shares, densities, mass)


def _likeliest(shares: np.ndarray, densities: np.ndarray, mass: np.ndarray) -> np.ndarray:
    for _ in range(4):
        mixed = np.einsum("k,kn->n", shares, densities)
        shares = shares * np.einsum("kn,n->k", densities, mass / np.maximum(mixed, 1e-300))
    return shares
