"""ppl, timed in a process that has imported everything and computed nothing."""

from __future__ import annotations

import json
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

import ppl
from benchmarks.timing import Answer, Contender, Timing, python

T = TypeVar("T")

_LEAST_SAMPLES = 200_000
"""With fewer, a skewed model may rightly decline to give an interval."""

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["benchmarks.imported"])


def fresh(function: Callable[..., T], *args: Any, **options: Any) -> T:
    with ProcessPoolExecutor(1, _context) as process:
        return process.submit(function, *args, **options).result()


def answer(text: str, functions: Any = None, **options: Any) -> Timing:
    """From a model's text to its first result, in this process. The remark names the method."""
    start = time.perf_counter()
    result = ppl.compile(text, functions=functions).run(seed=1, **options)[0]
    return summary(result, time.perf_counter() - start)


def summary(result: Any, seconds: float) -> Timing:
    """The answer of `describe` is its median, and that of `sensitivity` its top total index."""
    if result.kind == "describe":
        number = result.percentiles["50"]
    else:
        number = next(iter(result.total.values())) if result.kind == "sensitivity" else result
    remark = " ".join(result.method) + ("" if result.status == "ok" else f" (**{result.status}**)")
    known = None if number.stderr is None else Answer(number.value, number.stderr)
    return Timing(seconds, result.samples, known, remark)


def contender(text: str, **options: Any) -> Contender:
    """Pilots and probes count towards the time, but not towards the samples."""

    def run(n: int) -> Timing:
        n = max(n, _LEAST_SAMPLES)
        return replace(fresh(answer, text, samples=n, **options), samples=n)

    return run


def command(*words: str) -> Timing:
    """The whole process of the `ppl` command."""
    return python("-m", "ppl", *words)


def printed(timing: Timing) -> Timing:
    """With the first answer in the JSON that a command printed."""
    result = json.loads(timing.remark)["results"][0]
    return replace(timing, answer=Answer(result["value"], result["stderr"]))
