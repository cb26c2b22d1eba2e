"""Samples as arrays and as files, and the report."""

import functools
import tempfile
import time

import ppl
from benchmarks import report, subject
from benchmarks.peers import samples
from benchmarks.timing import Answer, Timing, python

UNIFORM = "y ~ Uniform(0, 1)"
THREE = "a ~ Normal(10, 1); b ~ Gamma(2.5, 1); y = a * b"


def run(effort):
    with tempfile.TemporaryDirectory() as folder:
        report.table(
            "Samples",
            "Seconds, beside NumPy on all cores. For files it is the whole process, and the peer"
            " writes through PyArrow from memory, where ppl streams.",
            ["Job", "ppl", "Peer", "Lead", "Answers"],
            _samples(effort, folder),
        )
        report.table(
            "The report",
            "Seconds for the whole process.",
            ["Model", "`ppl run`", "With `--report`"],
            (_page(effort, name, folder) for name in ("weibull", "uncertainty_budget")),
        )


def _samples(effort, folder):
    def row(job, ours, peer, target):
        ours, peer = effort.best(ours), effort.best(peer)
        lead = report.at_least(peer.seconds / ours.seconds, target)
        return job, ours.seconds, peer.seconds, lead, report.agreement(job, ours, peer)

    for name, text, fill, size in (
        ("one uniform", UNIFORM, samples.uniform, 1e8),
        ("three columns", THREE, samples.three, 3e7),
    ):
        n = effort.count(size)
        ours = functools.partial(subject.fresh, _arrays, functools.partial(_sample, text), n)
        peer = functools.partial(subject.fresh, _arrays, fill, n)
        yield row(f"`model.sample`, {n:.0e} of {name}", ours, peer, 1)

    for suffix, size in (("csv", 2e6), ("parquet", 1e7)):
        n, path = effort.count(size), f"{folder}/samples.{suffix}"
        ours = ("-m", "ppl", "sample", "-e", THREE, "-n", str(n), "--seed", "1", "-o", path)
        peer = ("-c", f"from benchmarks.peers.samples import write; write({path!r}, {n})")
        processes = (functools.partial(_file, path, words) for words in (ours, peer))
        yield row(f"`ppl sample`, {n:.0e} rows of .{suffix}", *processes, 0)


def _sample(text, n):
    return ppl.compile(text).sample(n, seed=1)


def _arrays(fill, n):
    start = time.perf_counter()
    arrays = fill(n)
    return _with_mean(time.perf_counter() - start, arrays["y"])


def _file(path, words):
    return _with_mean(python(*words).seconds, samples.read(path))


def _with_mean(seconds, y):
    return Timing(seconds, len(y), Answer.of(y.sum(), y @ y, len(y)))


def _page(effort, name, folder):
    def seconds(*options):
        words = ("run", f"examples/{name}.mc", "--seed", "1", *options)
        return effort.best(lambda: subject.command(*words), 2).seconds

    return f"`examples/{name}.mc`", seconds(), seconds("--report", f"{folder}/report.html")
