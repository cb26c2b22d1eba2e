"""The conformance harness: does a plugin draw what it says it draws?

def test_my_plugin():
    ppl.testing.assert_conforms("my_plugin")
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ppl.distributions import Law
from ppl.errors import ModelError, did_you_mean, printable
from ppl.planner.choice import choose
from ppl.planner.registry import Registry
from ppl.testing import catalogue, formulas
from ppl.testing.fit import FALSE_ALARM
from ppl.testing.trial import Trial

__all__ = ["FALSE_ALARM", "Finding", "Registry", "assert_conforms", "check_plugin"]


@dataclass(frozen=True)
class Finding:
    """The outcome of one check on one law. `detail` says what went wrong."""

    plugin: str
    law: str
    check: str
    passed: bool
    detail: str = ""

    def __str__(self) -> str:
        parts = [part for part in (self.plugin, self.law, self.check, self.detail) if part]
        return printable(f"{'ok' if self.passed else 'FAILED'}  {': '.join(parts)}")


def assert_conforms(
    name: str, registry: Registry | None = None, laws: Iterable[Law] | None = None
) -> None:
    """`check_plugin`, as an assertion that lists every failure."""
    __tracebackhide__ = True
    failures = [finding for finding in check_plugin(name, registry, laws) if not finding.passed]
    if failures:
        raise AssertionError("\n".join(map(str, failures)))


def check_plugin(
    name: str, registry: Registry | None = None, laws: Iterable[Law] | None = None
) -> list[Finding]:
    """Checks a plugin's families, and its sampler on every law that it offers to draw.

    The laws are ordinary, extreme, truncated and random ones of every family, unless constant
    `laws` are given. Raises ValueError if there is no plugin of that name.
    """
    registry = registry or Registry()
    if name in registry.faults:
        return [Finding(name, "", "loads", False, registry.faults[name])]
    if name not in registry.plugins:
        hint = did_you_mean(name, registry.plugins) or f"there are {', '.join(registry.plugins)}"
        raise ValueError(f"there is no plugin `{name}`; {hint}")
    info = registry.plugins[name]
    with np.errstate(all="ignore"):
        if laws is None:
            cases = catalogue.cases(registry.families.values())
        else:
            cases = [catalogue.Case(law, (law,)) for law in laws]
        findings = [finding for case in cases for finding in _check(name, registry, case)]
    if not findings and (info.families or "ppl_sampler" in info.hooks):
        detail = "none of the laws tried concerns it; give `laws` that do"
        return [Finding(name, "", "coverage", False, detail)]
    return [Finding(name, "", "loads", True), *findings]


def _check(name: str, registry: Registry, case: catalogue.Case) -> Iterator[Finding]:
    info, law = registry.plugins[name], case.law
    own = law.family.name in info.families

    def finding(check: str, run: Callable[[], str | None]) -> Finding:
        try:
            problem = run()
        except Exception as error:
            problem = error.message if isinstance(error, ModelError) else repr(error)
        return Finding(name, str(law), check, problem is None, problem or "")

    if own and law.size is None and not law.operands:
        for check, run in formulas.CHECKS.items():
            yield finding(check, functools.partial(run, law))
    try:
        trial = Trial.offered(registry, name, case) if "ppl_sampler" in info.hooks else None
        if trial is None and own:
            trial = Trial.offered(registry, choose(registry, law).name, case)
    except ModelError as error:
        yield Finding(name, str(law), "offer", False, error.message)
        return
    for check, attempt in trial.checks().items() if trial else ():
        yield finding(check, attempt)
