"""Imports what a run could, so that processes forked from here spend no time on that."""

import gc
import importlib
import pkgutil

import ppl_plugins

import ppl

for package in (ppl, ppl_plugins):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.startswith(("ppl.__main__", "ppl.output", "ppl.testing")):
            importlib.import_module(module.name)
for name in ("numpy.random", "scipy.special.cython_special", "benchmarks.subject"):
    importlib.import_module(name)
gc.freeze()
