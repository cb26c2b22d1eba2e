"""What `ppl plugins` prints. A sampler's capabilities are found by asking it about many laws."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ppl.distributions import Law
from ppl.errors import ModelError
from ppl.output.explain import guarantee_words
from ppl.output.terminal import text, wrapped
from ppl.planner.choice import ask
from ppl.planner.offers import Guarantee, Offer
from ppl.planner.registry import Registry
from ppl.testing.catalogue import cases
from ppl.version import __version__

_MOST_NAMED = 12


def listing(registry: Registry) -> str:
    laws = [case.law for case in cases(registry.families.values())]
    samplers, methods = ["Samplers"], ["Methods"]
    for name in registry.providers("ppl_sampler"):
        samplers += [*_introduce(registry, name), *_capabilities(registry, name, laws)]
    for name in registry.providers("ppl_method"):
        methods += _introduce(registry, name)
    faults = [line for item in registry.faults.items() for line in wrapped(" ".join(item))]
    return text([samplers, methods, _families(registry, laws), faults and ["Not loaded", *faults]])


def _introduce(registry: Registry, name: str) -> list[str]:
    info = registry.plugins[name]
    return [f"  {name} ({info.package} {info.version})", *wrapped(info.summary, "    ")]


def _capabilities(registry: Registry, name: str, laws: Sequence[Law]) -> Iterator[str]:
    offers: dict[Law, Offer] = {}
    for law in laws:
        if law.size is None and not law.operands and law.support[0] == law.support[1]:
            continue  # a constant says nothing about its family
        with contextlib.suppress(ModelError):  # `--check` reports these
            if isinstance(answer := ask(registry, name, law), Offer):
                offers[law] = answer
    if not offers:
        yield "    draws: only what a model asks of it with `via`"
        return
    families = list(dict.fromkeys(law.family.name for law in offers))
    drawn = ", ".join(families) if len(families) <= _MOST_NAMED else f"{len(families)} families"
    extras = ["truncated"] * any(law.bounds for law in offers)
    extras += ["with random parameters"] * any(law.operands for law in offers)
    yield from wrapped(f"draws: {drawn}" + f"; also {' or '.join(extras)}" * bool(extras), "    ")
    always = Guarantee.INVERSION
    for offer in offers.values():
        always &= offer.guarantees
    yield f"    guarantees: {', '.join(guarantee_words(always)) or 'none'}"


def _families(registry: Registry, laws: Sequence[Law]) -> Iterator[str]:
    examples = {law.family.name: law for law in reversed(laws)}
    origins = {
        family: f"{info.package} {info.version}, plugin {info.name}"
        for info in registry.plugins.values()
        for family in info.families
    }
    groups: dict[str, list[str]] = {}
    for name in registry.families:
        # No-break spaces keep a family on one line; printing makes them plain again.
        inside = ",\xa0".join(examples[name].parameters) if name in examples else "…"
        groups.setdefault(origins.get(name, f"ppl-mc {__version__}"), []).append(
            f"{name}({inside})"
        )
    yield "Families"
    for origin, signatures in groups.items():
        yield from wrapped(f"{origin}: {' '.join(signatures)}")
    yield "  SciPy: any univariate distribution, as scipy.NAME(…)"
