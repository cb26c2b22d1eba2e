"""Whole models under plain sampling, beside NumPy, Numba and JAX."""

from statistics import geometric_mean

from benchmarks import applied, report, subject, workloads
from benchmarks.peers import with_jax, with_numba, with_numpy
from benchmarks.peers.applied import in_jax, in_numba, in_numpy

PEERS = {"NumPy/SciPy": with_numpy, "Numba": with_numba, "JAX": with_jax}
APPLIED_PEERS = dict(zip(PEERS, (in_numpy, in_numba, in_jax), strict=True))


def run(effort):
    columns = ["Model", "Samples", "ppl", *PEERS, "Lead", "Answers"]
    report.table(
        "Whole models",
        "Nanoseconds per sample for a mean and its standard error, on all cores. A run of ppl's"
        " lasts about a second. Each peer is the fastest of its variants, and UNU.RAN, which holds"
        " the GIL, is credited with perfect scaling. The lead is over the fastest peer, which is"
        " timed three more times in turn with ppl, each keeping its best.",
        columns,
        rows(effort, workloads.TITLES),
    )
    report.table("Later models", "The same.", columns, rows(effort, workloads.LATER))
    report.table(
        "Applied models",
        "The same.",
        columns,
        rows(effort, applied.TITLES, applied.MODELS, APPLIED_PEERS),
    )


def rows(effort, titles, models=workloads.MODELS, rivals=PEERS):
    leads = []
    for name, title in titles.items():
        run = subject.contender(workloads.model(name, models=models))
        ways = [peer.ways(name) for peer in rivals.values()]
        ours = effort.sized(run, 1, first=1e6, repeats=1)
        peers = [effort.fastest(some, 0.5, first=1e4) for some in ways]
        k = peers.index(min(peers, key=lambda peer: peer.ns))
        ours, peers[k] = effort.in_turn((run, ours), (ways[k][peers[k].remark], peers[k]))
        leads.append(min(peer.ns for peer in peers) / ours.ns)
        times = [timing.ns for timing in (ours, *peers)]
        checked = report.agreement(title, ours, *peers)
        yield title, f"{ours.samples:.1e}", *times, report.at_least(leads[-1], 2), checked
    yield "Geometric mean", *[""] * (2 + len(rivals)), report.at_least(geometric_mean(leads), 4), ""
