"""How the time to a first answer grows with the size of a model."""

from benchmarks import report, subject

QUERY = "estimate E[y] plain samples 64"
LAWS = ["Normal({0}, 2)", "Uniform(0, {0})", "Triangular(0, 1, {0})", "LogNormal(p5=1, p95={0})"]


def _path(steps):
    step = "z ~ Normal(0, 1); s[t] = s[t-1] * exp(0.001 * z)"
    return f"s[0] = 100\nfor t in 1..{steps} {{ {step} }}\ny = mean(s[1..{steps}])"


def _inputs(count, laws):
    lines = [f"x{k} ~ {laws[k % len(laws)].format(k + 2)}" for k in range(count)]
    return "\n".join([*lines, "y = " + " + ".join(f"x{k}" for k in range(count))])


def run(effort):
    def seconds(text):
        return effort.best(lambda: subject.fresh(subject.answer, f"{text}\n{QUERY}")).seconds

    def rows():
        short, long = seconds(_path(10)), seconds(_path(10_000))
        yield "Loop of 10 steps", short
        yield "Loop of 10,000 steps", f"{long:.3f} ({long / short:.2f}x the short loop)"
        for name, laws in {"normal": LAWS[:1], "of four families": LAWS}.items():
            taken = seconds(_inputs(500, laws))
            yield f"500 separately written inputs, {name}", report.at_most(taken, 1, " s")

    report.table(
        "Compiling",
        "Seconds from a model's text to an answer from 64 samples, so with the pilot and the probes"
        " of the tails.",
        ["Model", "Seconds"],
        rows(),
    )
