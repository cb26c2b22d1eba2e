"""Running one problem under one method, seed after seed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import ppl
from benchmarks.calibration.problems import Problem


def outcomes(problem: Problem, method: str, seeds: Iterable[int]) -> Counter[str]:
    """How many intervals `held`, `missed`, or were `flagged` by a status other than ok."""
    model = ppl.compile(f"{problem.model} {problem.methods[method]}")
    counts: Counter[str] = Counter()
    for seed in seeds:
        results = model.run(seed=seed, threads=1)
        named = {"@".join(filter(None, [r.label, r.scenario])): r for r in results}
        for path, truth in problem.truths.items():
            name, *fields = path.split("/")
            number = named[name]
            for field in fields:
                number = number[field] if isinstance(number, dict) else getattr(number, field)
            if named[name].status != "ok" or number.low is None or number.high is None:
                counts["flagged"] += 1
            else:
                rounding = 1e-9 * abs(truth)  # the cases give ten digits
                counts[
                    "held" if number.low - rounding <= truth <= number.high + rounding else "missed"
                ] += 1
    return counts
