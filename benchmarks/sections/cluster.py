"""What Dask adds to a long job, with its scheduler and workers on the same cores."""

import distributed

from benchmarks import report, subject, workloads
from benchmarks.loopback import Loopback
from benchmarks.timing import CORES


def run(effort):
    text = workloads.model("asian")
    trial = effort.sized(subject.contender(text), 2, first=1e6, repeats=1)
    n = int(trial.samples * 24 * effort.scale / trial.seconds)
    pairs = [
        (subject.fresh(subject.answer, text, samples=n), _on_cluster(text, n))
        for _ in range(min(effort.repeats, 3))
    ]
    here, there = (min(side, key=lambda t: t.seconds) for side in zip(*pairs, strict=True))
    overhead = report.at_most(100 * (there.seconds / here.seconds - 1), 10, "%")
    report.table(
        "Dask",
        f"Seconds for {n:.1e} samples of the Asian option, connecting included: the best of"
        " three runs each, in turn. The scheduler and"
        f" {CORES} workers of one thread share this machine's cores with the client.",
        ["Threads", "Dask", "Overhead", "Digits"],
        [[here.seconds, there.seconds, overhead, report.sameness("Dask", here, there)]],
    )


def _on_cluster(text, n):
    """A new one each time, since even an idle cluster would slow the local run."""
    with Loopback() as cluster:
        for _ in range(CORES):
            cluster.worker()
        with distributed.Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(CORES, timeout=120)
        # Another model first, so that the workers have imported ppl.
        first = workloads.model("weibull")
        subject.fresh(subject.answer, first, client=cluster.address, samples=1e5)
        return subject.fresh(_connected, text, n, cluster.address)


def _connected(text, n, address):
    """Being in this module, it starts with Dask imported."""
    return subject.answer(text, samples=n, client=address)
