"""Every family, with fixed and with random parameters, beside NumPy's generator and UNU.RAN."""

import ppl
from benchmarks import report, subject
from benchmarks.timing import timed
from ppl.planner.lowering import trace

JOB_SECONDS = 2
TEXT = (
    "Nanoseconds per sample for the mean of one variable, on all cores. ppl draws as many samples"
    f" as would take the peer {JOB_SECONDS} s."
    " The peer is the faster of NumPy's generator and UNU.RAN, which holds the GIL and is credited"
    " with perfect scaling."
)
COLUMNS = ["Law", "ppl", "Peer", "Which", "Lead", "Answers"]


def run(effort):
    from benchmarks.peers import families

    def row(case, random):
        low, high = case.p * (1 - families.SPREAD), case.p * (1 + families.SPREAD)
        law = case.text.format(("floor(p)" if case.whole else "p") if random else case.p)
        outcome = "clamp(x, -100, 100)" if case.clamped else "x"
        text = f"x ~ {law}; estimate E[{outcome}] plain"
        text = f"p ~ Uniform({low}, {high}); {text}" if random else text
        name = "Empirical, 1,000 values" if case is families.EMPIRICAL else f"`{law}`"
        name += f", p near {case.p}" * random
        peer = effort.fastest(families.ways(case, random), 0.12, first=1e5)
        n = effort.count(JOB_SECONDS * 1e9 / peer.ns)
        ours = effort.best(lambda: subject.contender(text)(n), 2)
        lead = report.at_least(peer.ns / ours.ns, 1 if random else 2)
        cells = [name, ours.ns, peer.ns, peer.remark, lead, report.agreement(name, ours, peer)]
        if random:
            return cells
        built = effort.best(lambda: subject.fresh(_inversion, text), 2)
        return [*cells, report.at_most(built.seconds * 1e3, 20, " ms")]

    report.table(
        "Families with fixed parameters",
        f"{TEXT} Set-up is the time to prepare the law's inverse, with its table if it has one.",
        [*COLUMNS, "Set-up"],
        (row(case, False) for case in [*families.CASES, families.EMPIRICAL]),
    )
    report.table(
        "Families with a random parameter",
        f"As above, with `p` uniform within {families.SPREAD:.0%}, which rules out a fixed table.",
        COLUMNS,
        (row(case, True) for case in families.CASES),
    )


def _inversion(text):
    model = ppl.compile(text)
    law = model.graph.scenarios[0].variables[0].law

    def build():
        trace(model.registry, law, "inverse")

    return timed(build)
