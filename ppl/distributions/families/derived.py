"""Families made from lists: of values, of observations, or of other laws."""

from __future__ import annotations

from typing import Any

import numpy as np

from ppl.distributions.arguments import FINITE, NON_NEGATIVE, numbers, require
from ppl.distributions.distribution import Distribution
from ppl.distributions.law import Law
from ppl.distributions.listed import listed
from ppl.distributions.mixture import mix
from ppl.distributions.univariate import family
from ppl.errors import ModelError


def _weights(what: str, given: Any) -> Any:
    weights = numbers(what, given, NON_NEGATIVE)
    total = weights.max() if isinstance(weights, np.ndarray) else sum(weights)
    weights[0] = require(weights[0], total > 0, f"{what} must not all be zero", total)
    return weights


def _components(what: str, given: Any) -> list[Any]:
    if not isinstance(given, list | tuple | np.ndarray) or not len(given):
        raise ModelError(f"{what} must be a list of distributions and numbers")
    return [
        part if isinstance(part, Law) else FINITE(f"entry {i} of {what}", part)
        for i, part in enumerate(given, 1)
    ]


def _match(name: str, things: str, given: Any, weights: Any) -> None:
    if len(given) != len(weights):
        raise ModelError(
            f"{name} has {len(given)} {things} but {len(weights)} weights",
            hint="give one weight for each",
        )


@family(values=numbers, weights=_weights)
def Discrete(values: Any, weights: Any) -> Distribution:
    _match("Discrete", "values", values, weights)
    return listed(values, weights)


@family(values=numbers)
def Empirical(values: Any) -> Distribution:
    return listed(values, np.ones(len(values)))


@family(components=_components, weights=_weights)
def Mixture(components: list[Any], weights: Any) -> Distribution:
    _match("Mixture", "components", components, weights)
    if not any(isinstance(part, Law) for part in components):
        return listed(components, weights)
    parts = [c.distribution if isinstance(c, Law) else listed([c], [1.0]) for c in components]
    return mix(parts, list(weights))
