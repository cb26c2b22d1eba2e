"""Random vectors: the multivariate normal, and the Dirichlet as gammas over their sum."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ppl.plugin import (
    FAMILIES,
    POSITIVE,
    Context,
    Decline,
    Guarantee,
    JointFamily,
    Law,
    Offer,
    Value,
    combine,
    correlated_normals,
    covariance,
    elements,
    exponential,
    numbers,
    standardised,
    tabulate,
)

MOST_TABLES = 8
"""A Dirichlet inverts its gammas if there are no more than this many, or all have one shape."""


def ppl_families() -> list[JointFamily]:
    return [
        JointFamily("MultiNormal", "vector", ("mean", "cov"), _normal_parameters),
        JointFamily("Dirichlet", "vector", ("alpha",), _dirichlet_parameters),
    ]


def ppl_sampler(law: Law) -> Offer | Decline:
    fixed = Guarantee.FIXED_UNIFORMS
    if law.family.name == "MultiNormal":
        return Offer(lambda context: multi_normal(context, **law.parameters), 70, fixed)
    if law.family.name != "Dirichlet":
        return Decline("draws only MultiNormal and Dirichlet")
    alpha = law.parameters["alpha"]
    inverted = not law.operands and (len(alpha) <= MOST_TABLES or np.ptp(alpha) == 0)
    guarantees = fixed if inverted else Guarantee.NONE
    return Offer(lambda context: dirichlet(context, alpha, inverted), 200, guarantees)


def multi_normal(context: Context, mean: Value, cov: Value) -> Callable[[Value], Value]:
    sd, rho = standardised(cov)
    centre, spread = elements(mean), elements(sd)
    normal = correlated_normals(rho, len(mean), context.uniforms)
    return lambda i: centre(i) + spread(i) * normal(i)


def dirichlet(context: Context, alpha: Value, inverted: bool) -> Callable[[Value], Value]:
    size, shape = len(alpha), elements(alpha)
    contexts = context.each(size)
    boosted = not inverted or min(alpha) < 0.1

    def log_gamma(i: Value) -> Value:
        """Gammas of tiny shapes all underflow together, but their logarithms do not."""
        own = contexts(i)
        at = own.uniform() if inverted else None
        x = np.log(own.draw(FAMILIES["Gamma"](shape(i) + boosted, 1.0), at))
        return x - exponential(own.uniform()) / shape(i) if boosted else x

    logs = tabulate(size, log_gamma)
    top = combine(size, logs, np.maximum)
    weight = tabulate(size, lambda i: np.exp(logs(i) - top))
    whole = combine(size, weight)
    return lambda i: weight(i) / whole


def _normal_parameters(names: Sequence[str], mean: Any, cov: Any) -> dict[str, Value]:
    return {"mean": numbers("mean", mean), "cov": covariance(cov, names)}


def _dirichlet_parameters(names: Sequence[str], alpha: Any) -> dict[str, Value]:
    return {"alpha": numbers("alpha", alpha, POSITIVE)}
