"""Whole models beside Numba code that was restructured for each, which is the hardest test."""

from benchmarks import report, rewritten
from benchmarks.peers.rewritten import in_numba
from benchmarks.sections.models import rows


def run(effort):
    report.table(
        "Against rewritten models",
        "Nanoseconds per sample for a mean and its standard error, on all cores.",
        ["Model", "Samples", "ppl", "Numba", "Lead", "Answers"],
        rows(effort, rewritten.TITLES, rewritten.MODELS, {"Numba": in_numba}),
    )
