"""What each method, query and forced sampler costs per evaluation."""

from benchmarks import report, subject, workloads

METHODS = [
    "plain",
    "antithetic",
    "sobol",
    "lhs",
    "control(rw, mean=0.1)",
    "importance(rw ~ Normal(0.104, 0.018))",
]
QUERIES = [
    "estimate P[y > 100]",
    "estimate E[y | rw > 0.1]",
    "estimate SD[y]",
    "estimate Corr[y, rw]",
    "estimate Quantile[y, 0.99]",
    "estimate CVaR[y, 0.99]",
    "describe y",
    "sensitivity y",
]
SAMPLERS = ["inverse", "box_muller", "rejection(proposal=Laplace(0, 1))"]


def run(effort):
    def rows(texts, comparable):
        base = None
        for name, text in texts.items():
            timing = effort.sized(subject.contender(text), 1, first=5e7)
            base = base or timing
            checked = [report.agreement(name, base, timing)] if comparable else []
            yield f"`{name}`", timing.ns, f"{timing.ns / base.ns:.2f}x", *checked

    columns = ["ns", "Against the first"]
    text = "Nanoseconds per evaluation of {}, on all cores, in runs of a second or so."
    methods = {m: workloads.model("borehole", f"estimate E[y] {m}") for m in METHODS}
    queries = {q: workloads.model("borehole", f"{q} plain") for q in ["estimate E[y]", *QUERIES]}
    samplers = {s: f"z ~ Normal(0, 1) via {s}; estimate E[z^2] plain" for s in SAMPLERS}
    borehole, normal = text.format("the borehole model"), text.format("one normal variable")
    report.table("Methods", borehole, ["Method", *columns, "Answers"], rows(methods, True))
    report.table("Queries", borehole, ["Query", *columns], rows(queries, False))
    report.table("Forced samplers", normal, ["via", *columns, "Answers"], rows(samplers, True))
