"""What Dask adds to a long job, with its scheduler and workers on the same cores."""

import distributed

from benchmarks import report, subject, workloads
from benchmarks.loopback import Loopback
from benchmarks.timing import CORES


def run(effort):
    text = workloads.model("asian")
    trial = effort.sized(subject.contender(text), 2, first=1e6, repeats=1)
    n = int(trial.samples * 21 * effort.scale / trial.seconds)
    here = subject.fresh(subject.answer, text, samples=n)
    with Loopback() as cluster:
        for _ in range(CORES):
            cluster.worker()
        with distributed.Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(CORES, timeout=120)
        # Another model first, so that the workers have imported ppl.
        subject.fresh(
            subject.answer, workloads.model("weibull"), client=cluster.address, samples=1e5
        )
        there = subject.fresh(_connected, text, n, cluster.address)
    overhead = report.at_most(100 * (there.seconds / here.seconds - 1), 10, "%")
    report.table(
        "Dask",
        f"Seconds for {n:.1e} samples of the Asian option, connecting included. The scheduler and"
        f" {CORES} workers of one thread share this machine's cores with the client.",
        ["Threads", "Dask", "Overhead", "Digits"],
        [[here.seconds, there.seconds, overhead, report.sameness("Dask", here, there)]],
    )


def _connected(text, n, address):
    """Being in this module, it starts with Dask imported."""
    return subject.answer(text, samples=n, client=address)
