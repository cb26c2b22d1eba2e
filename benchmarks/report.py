"""Markdown tables, and the check that everyone computed the same thing."""

from __future__ import annotations

import importlib.metadata
import itertools
import math
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.timing import CORES, Timing

_PACKAGES = "ppl-mc llvmlite numpy scipy numba jax qmcpy openturns pyarrow distributed"
_MOST_ERRORS_APART = 5.0

faults: list[str] = []


def preamble(quick: bool, avx2: bool) -> None:
    info = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    name = re.search(r"model name\s*: (.*)", info)
    vectors = [label for label in ("avx2", "avx512f") if f" {label} " in info]
    found = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    versions = ", ".join(f"{p} {found[p]}" for p in _PACKAGES.split() if p in found)
    print("# Benchmark\n")
    print(f"- {name[1] if name else platform.machine()} ({', '.join(vectors)}), {CORES} cores")
    print(f"- {platform.system()}, Python {platform.python_version()}, {versions}")
    print("- All in float64. Every time of ppl's is from a fresh process, and includes compiling.")
    print("- Peers' compiling and table building are not counted, nor are anyone's imports.")
    print(f"- Answers agree if they are within {_MOST_ERRORS_APART:g} standard errors.")
    if avx2:
        print("- Every side is limited to AVX2.")
    if quick:
        print("- **A quick run: the sizes are too small for these figures to mean anything.**")


def table(title: str, text: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they are measured."""
    print(f"\n## {title}\n\n{text}\n")
    for row in itertools.chain([columns, ["---"] * len(columns)], rows):
        cells = (_cell(cell).replace("|", "\\|") for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def _cell(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:#.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def at_least(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x" + ("" if ratio >= target else f" (**below {target:g}x**)")


def at_most(value: float, target: float, unit: str = "x") -> str:
    return _cell(value) + unit + ("" if value <= target else f" (**above {target:g}{unit}**)")


def agreement(job: str, *timings: Timing) -> str:
    """Notes a fault unless every two answers are close."""
    answers = [timing.answer for timing in timings]
    close = all(
        a and b and abs(a.value - b.value) <= _MOST_ERRORS_APART * math.hypot(a.stderr, b.stderr)
        for a, b in itertools.combinations(answers, 2)
    )
    if not close:
        faults.append(f"{job}: {answers}")
    return "agree" if close else "**DIFFER**"


def sameness(job: str, first: Timing, second: Timing) -> str:
    """Notes a fault unless the two answers have the same digits."""
    if first.answer == second.answer:
        return "same"
    faults.append(f"{job}: {first.answer} is not {second.answer}")
    return "**DIFFER**"
