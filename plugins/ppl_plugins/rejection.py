"""Any law, from a proposal whose density, times a bound M, covers it (von Neumann 1951).

    y ~ density exp(-y^2 / 2) on [0, inf] via rejection(proposal=Exponential(1))

M is the greatest ratio of the normalised densities, and 1 / M of the proposals are accepted.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ppl.plugin import (
    FAMILIES,
    Context,
    Decline,
    Law,
    ModelError,
    Offer,
    Options,
    Point,
    Value,
    check,
)

LARGEST_BOUND = 10_000
HEADROOM = 1.0005
"""A bound that was searched for is raised by this factor, in case the search stopped short."""
ROUNDING = 1e-7
"""How far an error in normalising a density may take a ratio above its true bound."""
_DEPTH = 100
"""Tails are searched out to a probability of 10^-this."""


def ppl_sampler(law: Law, options: Options | None) -> Offer | Decline:
    if options is None:
        return Decline("runs only when asked for, with `via rejection(proposal=...)`")
    if law.size is not None:
        return Decline("draws only one variable at a time")
    if not (law.discrete or law.continuous):
        return Decline("needs a density or a mass function, not a mixture of the two")
    proposal, given = _arguments(law, options)
    bound = _bound(law, proposal, given)
    return Offer(
        lambda context: draw(context, law, proposal, bound),
        200 * bound,
        details=lambda: {"bound": bound},
    )


def draw(context: Context, law: Law, proposal: Law, bound: float) -> Value:
    def attempt(context: Context) -> tuple[Value, Value]:
        x = context.draw(proposal)
        height = np.log(context.uniform().u) + np.log(bound)
        return ~(height > _log_ratio(law, proposal, x)), x

    x = context.retry(attempt, limit=int(60 * bound))  # all refused once in 1e26 samples
    # A point that the envelope misses is always accepted, so it is enough to look at the result.
    ratio = np.exp(_log_ratio(law, proposal, x))
    if law.operands or proposal.operands:
        # No search vouched for this envelope: try it where the law is and the proposal may not be.
        witness = context.draw(law, at=context.uniform())
        ratio = np.maximum(ratio, np.exp(_log_ratio(law, proposal, witness)))
    message = f"the density is {{}} times the proposal's here, above the bound of {bound:.6g}"
    return check(x, ratio <= bound * (1 + ROUNDING), message, ratio)


def _arguments(law: Law, options: Options) -> tuple[Law, float | None]:
    usage = "write `via rejection(proposal=Exponential(1))`, with `bound=` if you know it"
    given = dict(zip(("proposal", "bound"), options.args, strict=False), **options.kwargs)
    proposal, bound = given.get("proposal"), given.get("bound")
    count = sum(name in given for name in ("proposal", "bound"))
    if options.proposals or count != len(options.args) + len(options.kwargs):
        raise ModelError("rejection takes a `proposal` and a `bound`, once each", hint=usage)
    if proposal is None and not law.operands and np.isfinite(law.support).all():
        proposal = FAMILIES["DiscreteUniform" if law.discrete else "Uniform"](*law.support)
    if not isinstance(proposal, Law) or proposal.size is not None:
        raise ModelError("rejection needs a distribution as its `proposal`", hint=usage)
    if (proposal.discrete, proposal.continuous) != (law.discrete, law.continuous):
        kind = "discrete" if law.discrete else "continuous"
        raise ModelError(f"the proposal must be {kind}, like the law, for a bound to exist")
    if bound is not None and not (isinstance(bound, float) and 1 <= bound <= LARGEST_BOUND):
        raise ModelError(
            f"`bound` must be a constant from 1 to {LARGEST_BOUND:,}",
            hint="it is for the normalised density; leave it out to have it found",
        )
    return proposal, bound


def _bound(law: Law, proposal: Law, given: float | None) -> float:
    if law.operands or proposal.operands:
        if given is None:
            raise ModelError(
                "rejection cannot find its bound when a parameter is random",
                hint="give a `bound=` that holds for every value, or remove the `via`",
            )
        return given
    with np.errstate(all="ignore"):
        x, ratio = _greatest_ratio(law, proposal)
    if ratio > LARGEST_BOUND:
        raise ModelError(
            f"the bound is {ratio:.3g}, at {x:.6g}, so hardly any proposal would be accepted",
            hint=f"choose a proposal closer to the density; the limit is {LARGEST_BOUND:,}",
        )
    if given is not None and ratio > given * (1 + ROUNDING):
        raise ModelError(
            f"the bound {given:.8g} is too small: at {x:.6g} the normalised density "
            f"is {ratio:.8g} times the proposal's",
            hint="leave `bound=` out to have it found",
        )
    return ratio * HEADROOM if given is None else given


def _log_ratio(law: Law, proposal: Law, x: Value) -> Value:
    low, high = law.support
    # At an end both densities may be 0 or infinite, so their ratio is taken just inside it.
    near = x if law.discrete else np.clip(x, low + _inset(low, high), high - _inset(high, low))
    density = law.logpdf(near)
    nothing = (density == -np.inf) | (x < low) | (x > high)
    return np.where(nothing, -np.inf, density - proposal.logpdf(near))


def _inset(end: Value, other: Value) -> Value:
    """Enough that a density computed from the distance to the end has a few digits."""
    size = np.where(np.isfinite(end), abs(end), 0.0)
    return np.maximum(np.minimum(size * 1e-12, abs(end - other) * 1e-6), 1e-300)


def _greatest_ratio(law: Law, proposal: Law) -> tuple[float, float]:
    """Where the ratio of the densities is greatest, and its value. An error if it has no bound."""
    log_ratio = partial(_log_ratio, law, proposal)
    hint = "choose a proposal that is wider than the density, with tails at least as heavy"
    x = _probes(law, proposal)
    y = log_ratio(x)
    if not (y < np.inf).all():
        missed = x[~(y < np.inf)]
        raise ModelError(
            f"no bound exists: the proposal does not cover the density at "
            f"{missed[len(missed) // 2]:.6g}",
            hint=hint,
        )
    near, far = (_ends(law, 10.0**-depth) for depth in (_DEPTH // 2, _DEPTH))
    body = max(y[(x >= near[0]) & (x <= near[1])].max(), *log_ratio(near))
    for side, end in zip(("lower", "upper"), far, strict=True):
        if log_ratio(end) > body + 0.01:
            raise ModelError(
                f"no bound exists: in its {side} tail the density outgrows the proposal's",
                hint=hint,
            )
    if law.outcomes is not None:
        return x[y.argmax()], max(float(np.exp(y.max())), 1.0)
    top, height = _climb(log_ratio, x, y, law.discrete)
    spread = np.ptp(_ends(law, 0.25))
    step = min(max(abs(top), spread) * 1e-9, spread * 1e-5)
    if not law.discrete and not height < np.max(log_ratio(top + np.array([-step, step]))) + 0.01:
        raise ModelError(
            f"no bound exists: the proposal lacks the density's pole or spike at {top:.6g}",
            hint="choose a proposal that has it too, or remove the `via`",
        )
    return top, max(float(np.exp(height)), 1.0)


def _ends(law: Law, tail: float) -> np.ndarray:
    return np.asarray(law.quantile(Point(np.array([tail, 1 - tail]), np.array([1 - tail, tail]))))


def _probes(law: Law, proposal: Law) -> np.ndarray:
    """Points spaced by mass, which finds the density's spikes and the proposal's gaps."""
    tails = np.append(np.logspace(-_DEPTH, -4, 500), np.linspace(1e-4, 0.5, 5000))
    point = Point(np.append(tails, 1 - tails), np.append(1 - tails, tails))
    low, high = _ends(law, tails[0])
    first, last = _ends(law, 1e-9)
    evenly = np.linspace(first, last, 5000)
    marks = [*law.distribution.landmarks(), *proposal.distribution.landmarks()]
    x = np.concatenate([law.quantile(point), proposal.quantile(point), evenly, marks])
    if law.discrete:
        x = np.rint(x) if law.outcomes is None else law.outcomes[0]
    return np.unique(x[(x >= low) & (x <= high) & np.isfinite(x)])


def _climb(
    function: Callable[[np.ndarray], np.ndarray], x: np.ndarray, y: np.ndarray, whole: bool
) -> tuple[float, float]:
    """The highest point of a function, by zooming in on the best local maxima among x."""
    padded = np.pad(y, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((y >= padded[:-2]) & (y >= padded[2:]))
    peaks = peaks[np.argsort(-y[peaks], kind="stable")[:200]]
    best = x[peaks]
    left, right = x[np.maximum(peaks - 1, 0)], x[np.minimum(peaks + 1, len(x) - 1)]
    columns = np.arange(len(peaks))
    for _ in range(12):
        grid = np.vstack(
            [np.linspace(left, best, 16, endpoint=False), np.linspace(best, right, 17)]
        )
        if whole:
            grid = np.where(grid == best, best, np.rint(grid))
        heights = function(grid.ravel()).reshape(grid.shape)
        row = heights.argmax(axis=0)
        left, best, right = (grid[np.clip(row + shift, 0, 32), columns] for shift in (-1, 0, 1))
    return float(best[heights.max(axis=0).argmax()]), float(heights.max())
