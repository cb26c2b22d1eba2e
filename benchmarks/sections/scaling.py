"""Speed against the number of threads, and memory against the number of samples."""

import sys

from benchmarks import report, subject, workloads
from benchmarks.timing import python

# A process's peak starts at its parent's size, so a small process stands in between.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
QUANTILE = "x ~ LogNormal(0, 1); estimate E[x] plain; estimate Quantile[x, 0.99] plain"


def run(effort):
    report.table(
        "Threads",
        "Seconds for the same samples. Compiling, which uses one thread, is included.",
        ["Model", "One thread", "Two threads", "Gain", "Digits"],
        (_threads(effort, name) for name in ("weibull", "asian")),
    )
    counts = effort.count(1e7), effort.count(1e9)
    _megabytes(1000)  # writes the bytecode, which takes memory of its own
    small, large = map(_megabytes, counts)
    report.table(
        "Memory",
        f"The peak resident size of the whole process: `{QUANTILE}`.",
        [*(f"{n:.0e} samples" for n in counts), "Growth"],
        [
            [
                f"{small:.0f} MB",
                report.at_most(large, 300, " MB"),
                report.at_most(large / small, 1.15),
            ]
        ],
    )


def _threads(effort, name):
    text = workloads.model(name)
    two = effort.sized(subject.contender(text, threads=2), 2, first=1e6)
    one = effort.best(lambda: subject.contender(text, threads=1)(two.samples), 2)
    gain = report.at_least(one.seconds / two.seconds, 1.8)
    return workloads.TITLES[name], one.seconds, two.seconds, gain, report.sameness(name, one, two)


def _megabytes(n):
    words = ("-m", "ppl", "run", "-e", QUANTILE, "--seed", "1", "--samples", str(n))
    return int(python("-c", PEAK, *words).remark) * (1 if sys.platform == "darwin" else 1024) / 1e6
