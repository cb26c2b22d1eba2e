"""Running programs: as native kernels where LLVM is installed, otherwise with NumPy."""

from __future__ import annotations

import importlib.util
import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ppl.backend.brief import BriefKernel, interpret, interpreted
from ppl.backend.digest import SOURCE_DIGEST
from ppl.backend.evaluator import Evaluator, NumpyKernel
from ppl.backend.foreign import is_foreign
from ppl.backend.program import Bins, Block, Kernel, Output, Program
from ppl.backend.schedule import expand
from ppl.backend.stages import StagedKernel
from ppl.graph.node import Node
from ppl.graph.walk import order

__all__ = [
    "SOURCE_DIGEST",
    "Bins",
    "Block",
    "Kernel",
    "Output",
    "Program",
    "evaluate",
    "interpret",
    "interpreted",
    "load",
    "load_briefly",
]

_kernels: weakref.WeakKeyDictionary[Program, Kernel] = weakref.WeakKeyDictionary()


def load(program: Program) -> Kernel:
    """The program's kernel, which is kept for as long as the program is."""
    if program not in _kernels:
        plain = program.simplified()
        calls_python = any(map(is_foreign, order(plain.roots)))
        _kernels[program] = StagedKernel(plain, _load_whole) if calls_python else _load_whole(plain)
    return _kernels[program]


def load_briefly(program: Program) -> Kernel:
    """A kernel for one thread and, most likely, a few small blocks."""
    return BriefKernel(program, load)


def _load_whole(program: Program) -> Kernel:
    if os.environ.get("PPL_BACKEND") == "numpy" or not importlib.util.find_spec("llvmlite"):
        return NumpyKernel(program)
    from ppl.backend.native.kernel import NativeKernel

    return NativeKernel(program)


def evaluate(
    nodes: Sequence[Node], arguments: Mapping[str, Any] | None = None, count: int = 1
) -> list[np.ndarray]:
    """The values of `nodes`, each in its own type, in samples 0 to `count - 1`."""
    pieces = Evaluator(expand(nodes)).pieces(Block(0, count, arguments or {}))
    return [
        np.concatenate(parts) for parts in zip(*(values for _, values, _ in pieces), strict=True)
    ]
