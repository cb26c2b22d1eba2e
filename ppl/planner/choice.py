"""Choosing a law's sampler from the offers."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ppl.distributions import Law
from ppl.errors import ModelError
from ppl.graph.model import Options
from ppl.planner.offers import Decline, Guarantee, Offer
from ppl.planner.registry import PluginError, Registry

_LACKS = {
    Guarantee.MONOTONE: "is not monotone in its uniform",
    Guarantee.FIXED_UNIFORMS: "uses no fixed number of uniforms",
    Guarantee.ONE_UNIFORM: "uses more than one uniform",
}


@dataclass(frozen=True)
class Choice:
    """The winner, why each other sampler lost, and anything that the user should be told."""

    name: str
    offer: Offer
    reasons: dict[str, str] = field(default_factory=dict)
    note: str | None = None


class NoSamplerError(ModelError):
    """Every sampler declined, or lacks a guarantee that is required."""


def ask(registry: Registry, name: str, law: Law, via: Options | None = None) -> Offer | Decline:
    answer = registry.call("ppl_sampler", name, law=law, options=via)
    if answer is None:
        return Decline("does not draw this law")
    if not isinstance(answer, Offer | Decline):
        raise PluginError.of(name, f"returned a {type(answer).__name__}, not an Offer or a Decline")
    if isinstance(answer, Offer) and not (
        isinstance(answer.cost, int | float)
        and answer.cost >= 0
        and isinstance(answer.guarantees, Guarantee)
    ):
        raise PluginError.of(name, "made an offer whose cost or guarantees are not valid")
    return answer


def choose(
    registry: Registry,
    law: Law,
    via: Options | None = None,
    requires: Guarantee = Guarantee.NONE,
    prefers: Guarantee = Guarantee.NONE,
    premium: float = math.inf,
    wanted_by: str = "the method",
) -> Choice:
    """The cheapest offer with what is preferred, unless it costs over `premium` times another."""
    if via:
        return _forced(registry, law, via, requires, prefers, wanted_by)
    offers: dict[str, Offer] = {}
    reasons: dict[str, str] = {}
    note = None
    for name in registry.providers("ppl_sampler"):
        try:
            answer = ask(registry, name, law)
        except PluginError as fault:
            answer, note = Decline(fault.message), f"{fault.message}, so it was passed over"
        if isinstance(answer, Decline):
            reasons[name] = answer.reason
        elif lack := _lack(answer, requires):
            reasons[name] = f"{lack}, which {wanted_by} requires"
        else:
            offers[name] = answer
    if not offers:
        why = "\n".join(f"{name}: {reason}" for name, reason in reasons.items())
        raise NoSamplerError(f"no sampler can draw {law}", hint=why)

    ceiling = premium * max(min(offer.cost for offer in offers.values()), 1)

    def rank(name: str) -> tuple[bool, int, float, str]:
        offer = offers[name]
        return offer.cost > ceiling, len(prefers & ~offer.guarantees), offer.cost, name

    winner, *losers = sorted(offers, key=rank)
    for name in losers:
        cost, least = offers[name].cost, offers[winner].cost
        if cost > least:
            reasons[name] = f"costs {cost:g}, against {least:g}"
        elif lack := _lack(offers[name], prefers & offers[winner].guarantees):
            reasons[name] = f"{lack}, which {wanted_by} prefers"
        else:
            reasons[name] = f"costs the same as {winner}, which comes first by name"
    return Choice(winner, offers[winner], dict(sorted(reasons.items())), note)


def _forced(
    registry: Registry,
    law: Law,
    via: Options,
    requires: Guarantee,
    prefers: Guarantee,
    wanted_by: str,
) -> Choice:
    try:
        name = registry.require("ppl_sampler", via.name)
        offer = ask(registry, name, law, via)
        hint = "remove `via`, and a sampler is chosen for you"
        if isinstance(offer, Decline):
            raise ModelError(f"`{name}` cannot draw {law}: {offer.reason}", hint=hint)
        if lack := _lack(offer, requires):
            raise ModelError(f"`{name}` {lack}, which {wanted_by} requires", hint=hint)
    except ModelError as error:
        raise error.at(via.span) from error.__cause__
    others = dict.fromkeys(registry.providers("ppl_sampler"), f"`via` names {name}")
    del others[name]
    lack = _lack(offer, prefers)
    note = lack and f"`via {name}` {lack}, which weakens {wanted_by}; the estimate is unbiased"
    return Choice(name, offer, others, note)


def _lack(offer: Offer, wanted: Guarantee) -> str | None:
    return next((text for flag, text in _LACKS.items() if flag in wanted & ~offer.guarantees), None)
