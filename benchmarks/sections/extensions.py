"""What a Python function inside a model costs, and a plugin's family beside a built-in one."""

import runpy
import time
import types

import numpy as np

import ppl
from benchmarks import report, subject, workloads
from benchmarks.timing import ROOT, timed
from ppl import estimation
from ppl.compiler import compile_model
from ppl.errors import Source
from ppl.estimation.executors import Threads
from ppl.planner.registry import Registry

BLOCK = 2**14


def run(effort):
    report.table(
        "One Python function",
        "Nanoseconds per sample when the last step of a model, `log1p`, is a NumPy function given"
        " with `functions=`.",
        ["Model", "All native", "With the function", "Extra", "It alone, one core", "Answers"],
        (_opaque(effort, name) for name in ("borehole", "asian")),
    )
    built_in = effort.sized(_family("Weibull(1.7, 1)"), 1, first=1e7, repeats=3)
    added = effort.sized(_family("Kumaraswamy(1.7, 3.3)"), 1, first=1e7, repeats=3)
    exact = ppl.compile("u ~ Uniform(0, 1); estimate E[(1 - u^(1/3.3))^(1/1.7)]").run(seed=2)[0]
    checked = report.agreement("Kumaraswamy", added, subject.summary(exact, 0))
    report.table(
        "A plugin's family",
        "Nanoseconds per sample for a mean. `Kumaraswamy` comes from `examples/plugin`, and its"
        " answer is checked against its quantile written out in a model.",
        ["Weibull(1.7, 1)", "Kumaraswamy(1.7, 3.3)", "Against Weibull", "Answers"],
        [[built_in.ns, added.ns, report.at_most(added.ns / built_in.ns, 1.2), checked]],
    )


def _opaque(effort, name):
    def sized(function):
        text = workloads.model(name, f"estimate E[{function}(y)] plain")
        return effort.sized(subject.contender(text, functions={"own": np.log1p}), 0.7, first=1e6)

    def alone():
        for _ in range(64):
            np.log1p(y)

    native, opaque, y = sized("log1p"), sized("own"), np.linspace(0, 100, BLOCK)
    cost = effort.best(lambda: timed(alone, 64 * BLOCK)).ns
    checked = report.agreement(f"{name} with a function", native, opaque)
    return workloads.TITLES[name], native.ns, opaque.ns, opaque.ns - native.ns, cost, checked


def _family(law):
    return lambda n: subject.fresh(_with_example_plugin, f"x ~ {law}; estimate E[x] plain", n)


def _with_example_plugin(text, n):
    """Installing the example would also bring its sampler into every other section."""
    module = runpy.run_path(str(ROOT / "examples/plugin/ppl_example/kumaraswamy.py"))
    start = time.perf_counter()
    registry = Registry(
        extra={"example": types.SimpleNamespace(ppl_families=module["ppl_families"])}
    )
    graph = compile_model(
        Source("<model>", text), registry.families, folder=ROOT, settings={}, data={}, functions={}
    )
    with Threads() as threads:
        (result,) = estimation.run(graph, registry, seed=1, samples=n, executor=threads)
    return subject.summary(result, time.perf_counter() - start)
