"""The planner's choices and its reasons, as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ppl.graph.model import Graph, Variable
from ppl.output.formulas import formulas
from ppl.output.terminal import text, wrapped
from ppl.planner.offers import Guarantee

if TYPE_CHECKING:
    from ppl.estimation import Explanation
    from ppl.planner.choice import Choice

_MOST_LINES = 40
_GUARANTEES = {
    Guarantee.MONOTONE: "monotone",
    Guarantee.ONE_UNIFORM: "one uniform per draw",
    Guarantee.FIXED_UNIFORMS: "no retries",
}


@dataclass
class _Said:
    """What has been printed: each variable's choices, and under which variable each reason."""

    choices: set[tuple[object, ...]] = field(default_factory=set)
    reasons: dict[tuple[str, str], str] = field(default_factory=dict)


def explanation_text(graph: Graph, explanations: Sequence[Explanation]) -> str:
    names = {
        named.nodes[0].id: name
        for name, named in graph.scenarios[0].names.items()
        if named.first is None
    }
    said = _Said()
    return text(_explain(explanation, names, said) for explanation in explanations)


def guarantee_words(guarantees: Guarantee) -> list[str]:
    return [words for flag, words in _GUARANTEES.items() if flag in guarantees]


def _explain(explanation: Explanation, names: Mapping[int, str], said: _Said) -> Iterator[str]:
    yield explanation.label or "The model has no query. Its variables:"
    lines = formulas(explanation.roots, names) if explanation.label else []
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 10 : -9] = [f"… {len(lines) - _MOST_LINES + 1:,} more lines"]
    yield from ["  graph"] * bool(lines) + [f"    {line}" for line in lines]
    if explanation.methods:
        yield f"  method: {' + '.join(explanation.methods)}"
        reasons = explanation.method_reasons
        chosen = {name: why for name, why in reasons.items() if name in explanation.methods}
        yield from _reasons(chosen, "")
        yield from _reasons({n: why for n, why in reasons.items() if n not in chosen}, "not ")
    for variable, choice in explanation.choices.items():
        yield from _sampler(variable, choice, said)


def _sampler(variable: Variable, choice: Choice, said: _Said) -> Iterator[str]:
    key = (variable, choice.name, choice.note, *choice.reasons.items())
    if key in said.choices:
        yield f"  {variable.name}: {choice.name}, as above"
        return
    said.choices.add(key)
    traits = [f"cost {choice.offer.cost:.3g}", *guarantee_words(choice.offer.guarantees)]
    forced = ["forced by `via`"] * (variable.via is not None)
    yield f"  {variable.name} ~ {variable.distribution}"
    yield f"    sampler: {choice.name} ({', '.join(forced + traits)})"
    yield from wrapped(f"note: {choice.note}", "    ") if choice.note else ()
    reasons = {}
    for name, why in choice.reasons.items():
        first = said.reasons.setdefault((name, why), variable.name)
        reasons[name] = why if first == variable.name else f"as above for {first}"
        if why.startswith("draws only "):
            reasons[name] = "for other families"
    yield from _reasons(reasons, "not ")


def _reasons(reasons: Mapping[str, str], prefix: str) -> Iterable[str]:
    sharing: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        sharing.setdefault(reason, []).append(name)
    for reason, names in sharing.items():
        yield from wrapped(f"{prefix}{', '.join(names)}: {reason}", "    ")
