"""Prints the coverage of `ok` 95% intervals as a Markdown table, a row as soon as it is known."""

from __future__ import annotations

import argparse
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.calibration.problems import DESIGNS, ORDINARY, rare
from benchmarks.calibration.study import outcomes

METHODS = [*DESIGNS, "control", "importance"]


def cell(counts: Counter[str]) -> str:
    """Coverage in percent, then in brackets the percentage of results that were not ok."""
    ok = counts["held"] + counts["missed"]
    flagged = f" ({100 * counts['flagged'] / counts.total():.3g})" if counts["flagged"] else ""
    return (f"{100 * counts['held'] / ok:.1f}" if ok else "") + flagged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=400)
    parser.add_argument("--only", default="", help="a regular expression for the problems' names")
    call = parser.parse_args()
    problems = [p for p in (*ORDINARY, *rare()) if re.search(call.only, p.name)]
    seeds = range(1, call.seeds + 1)
    totals: dict[str, Counter[str]] = {method: Counter() for method in METHODS}
    print("| problem |", " | ".join(METHODS), "|\n|---|" + "--:|" * len(METHODS))
    with ProcessPoolExecutor() as pool:
        jobs = [{m: pool.submit(outcomes, p, m, seeds) for m in p.methods} for p in problems]
        for problem, row in zip(problems, jobs, strict=True):
            for method, job in row.items():
                totals[method] += job.result()
            cells = [cell(row[m].result()) if m in row else "" for m in METHODS]
            print(f"| {problem.name} |", " | ".join(cells), "|", flush=True)
    print("| **all** |", " | ".join(cell(totals[method]) for method in METHODS), "|")
    overall = sum(totals.values(), Counter[str]())
    print(f"\nOverall: {cell(overall)}, over {overall.total():,} intervals.")


if __name__ == "__main__":
    main()
