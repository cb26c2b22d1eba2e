"""The whole process for a small job, beside a `scipy.stats` script."""

from benchmarks import report, subject
from benchmarks.timing import python

MODEL = "x ~ Weibull(2,1) truncated [0,3]; estimate E[exp(x^2)] antithetic samples 1e6"


def run(effort):
    def best(process):
        process()  # writes the bytecode
        return subject.printed(effort.best(process, 5))

    ours = best(lambda: subject.command("run", "-e", MODEL, "--seed", "1", "--json"))
    peer = best(lambda: python("benchmarks/peers/script.py"))
    share = report.at_most(ours.seconds / peer.seconds, 0.6)
    report.table(
        "Start-up",
        f"Seconds for the whole process, imports included, with bytecode cached: `{MODEL}`.",
        ["ppl", "scipy.stats script", "ppl's share", "Answers"],
        [[ours.seconds, peer.seconds, share, report.agreement("start-up", ours, peer)]],
    )
