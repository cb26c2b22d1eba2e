"""Running programs: as native kernels where LLVM is installed, otherwise with NumPy."""

from __future__ import annotations

import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ppl.backend.evaluator import Evaluator, NumpyKernel
from ppl.backend.program import Bins, Block, Kernel, Output, Program
from ppl.backend.schedule import expand
from ppl.graph.node import Node

__all__ = ["Bins", "Block", "Kernel", "Output", "Program", "evaluate", "load"]

_kernels: weakref.WeakKeyDictionary[Program, Kernel] = weakref.WeakKeyDictionary()


def load(program: Program) -> Kernel:
    if program not in _kernels:
        _kernels[program] = NumpyKernel(program.with_roots(expand(program.roots)))
    return _kernels[program]


def evaluate(
    nodes: Sequence[Node], arguments: Mapping[str, Any] | None = None, count: int = 1
) -> list[np.ndarray]:
    """The values of `nodes`, each in its own type, in samples 0 to `count - 1`."""
    pieces = Evaluator(expand(nodes)).pieces(Block(0, count, arguments or {}))
    return [
        np.concatenate(parts) for parts in zip(*(values for _, values, _ in pieces), strict=True)
    ]
