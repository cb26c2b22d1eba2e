"""What a run reports. Fields are named as in the JSON document, and are None where that is null."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from ppl.planner.methods import Region as Region

Status = Literal["ok", "no-hits", "heavy-tail", "bad-weights", "not-converged"]


@dataclass(frozen=True)
class Number:
    """An estimate, its standard error, and its confidence interval."""

    value: float | None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None


class Percentiles(dict[str, Number]):
    """Keyed by text, as in JSON; `percentiles[50]` finds `percentiles["50"]`."""

    def __missing__(self, key: object) -> Number:
        if not isinstance(key, str) and (text := str(key).removesuffix(".0")) in self:
            return self[text]
        raise KeyError(f"there is no percentile {key!r}; there are {', '.join(self)}")


@dataclass(frozen=True)
class Input:
    name: str
    distribution: str
    mean: float | None
    sd: float | None


@dataclass(frozen=True)
class Histogram:
    """The probability between each two `edges`, and that `below` and `above` them all.

    For an outcome with few distinct values, `values` lists them in place of `edges`.
    """

    probabilities: list[float]
    edges: list[float] | None = None
    values: list[float] | None = None
    below: float = 0.0
    above: float = 0.0
    logarithmic: bool = False


@dataclass(frozen=True, kw_only=True)
class Result:
    kind: Literal["estimate", "describe", "sensitivity"]
    label: str
    scenario: str | None
    status: Status
    confidence: float
    samples: int
    seconds: float
    method: list[str]
    gain: float | None
    samplers: dict[str, dict[str, Any]]
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class Estimate(Result):
    """`history` is the estimate as it stood after each round, by the samples drawn until then."""

    value: float | None
    stderr: float | None
    low: float | None
    high: float | None
    difference: Number | None = None
    curve: str | None = None
    regions: list[Region] = field(default_factory=list)
    history: list[tuple[int, Number]] = field(default_factory=list, repr=False)


@dataclass(frozen=True, kw_only=True)
class Description(Result):
    """`cumulative` is the distribution function, as (value, probability) at about 200 levels."""

    mean: Number | None
    sd: Number | None
    percentiles: dict[str, Number]
    shortest: dict[str, Number]
    symmetric: dict[str, Number]
    histogram: Histogram = field(repr=False)
    cumulative: list[tuple[float, float]] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Sensitivity(Result):
    """Inputs are ranked by total index. A group of several values has no rank correlation."""

    first: dict[str, Number]
    total: dict[str, Number]
    rank: dict[str, Number]
