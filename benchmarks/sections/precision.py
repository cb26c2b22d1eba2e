"""Time to a stated precision: the automatic choice beside QMCPy, and beside `plain`."""

from benchmarks import report, subject, workloads

ASIAN = """
    s[0] = 100
    for t in 1..12 {
      z ~ Normal(0, 1)
      s[t] = s[t-1] * exp((0.05 - 0.5^2 / 2) / 12 + 0.5 * sqrt(1/12) * z)
    }
    estimate E[exp(-0.05) * max(mean(s[1..12]) - 100, 0)]"""
MODELS = {title: workloads.MODELS[name] for name, title in workloads.TITLES.items()} | {
    "Rough function of 20 inputs": """
        for i in 1..20 { u[i] ~ Uniform(0, 1) }
        y = 1 + sin(1000 * sum(u))""",
    "Gamma-Poisson mixture": "shape ~ Uniform(1, 5); rate ~ Gamma(shape, 0.1); y ~ Poisson(rate)",
    workloads.LATER["walk"]: workloads.MODELS["walk"],
}


def run(effort):
    from benchmarks.peers import with_qmcpy

    tolerance = 0.001 / effort.scale**0.5
    ours = effort.best(lambda: subject.fresh(subject.answer, f"{ASIAN} within {tolerance}"))
    with_qmcpy.asian(1)
    peer = effort.best(lambda: with_qmcpy.asian(tolerance))
    share = report.at_most(ours.seconds / peer.seconds, 0.5)
    report.table(
        "Asian option to a precision",
        f"Seconds to price the 12-date option within {tolerance:g}. QMCPy uses one core.",
        ["ppl", "Method", "QMCPy CubQMCNetG", "ppl's share", "Answers"],
        [[ours.seconds, ours.remark, peer.seconds, share, report.agreement("QMCPy", ours, peer)]],
    )
    report.table(
        "The automatic choice",
        "Seconds to the same precision, which is set so that `plain` takes about 0.4 s.",
        ["Model", "Within", "plain", "Automatic", "Method", "Against plain", "Answers"],
        (_race(effort, title, text) for title, text in MODELS.items()),
    )


def _race(effort, title, text):
    trial = effort.sized(subject.contender(f"{text}\nestimate E[y] plain"), 0.4, 1e6, repeats=1)
    within = f"{2 * trial.answer.stderr:.2g}"

    def best(method):
        query = f"{text}\nestimate E[y] {method} within {within}"
        return effort.best(lambda: subject.fresh(subject.answer, query), 2)

    plain, chosen = best("plain"), best("")
    ratio = report.at_most(chosen.seconds / plain.seconds, 1.5)
    checked = report.agreement(title, plain, chosen)
    return title, within, plain.seconds, chosen.seconds, chosen.remark, ratio, checked
