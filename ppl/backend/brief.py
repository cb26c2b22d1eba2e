"""Kernels for programs that may be run so little that compiling them would not pay."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ppl.backend.evaluator import NumpyKernel
from ppl.backend.functions import ON_ARRAYS
from ppl.backend.program import Block, Kernel, Output, Program
from ppl.backend.schedule import Repeat, Scope, expand, schedule
from ppl.graph.loops import is_optional
from ppl.graph.node import Node, number

# In the time that NumPy takes over one number in one step.
_CALLING = 3000
_COMPILING, _FOR_EACH_NODE = 50_000_000, 40_000
_USUAL = 6 * _CALLING + 12_000
"""A pilot and the probes of the tails, in each step."""

_STEPS = {"random_bits": 60, "ndtr": 70, "ndtri": 100, "polynomial": 30, "inverted": 150}
_UNTRACED = {"inverted": 500}
"""Composite operations that are not worth tracing, with the nodes that they would come to."""

_RETRIES = 8


def interpret(program: Program) -> Kernel:
    """A slow kernel that is ready at once: nothing is compiled, and SciPy is seldom imported."""
    return NumpyKernel(program.with_roots(expand(program.roots, _UNTRACED)), ON_ARRAYS)


def interpreted(nodes: Sequence[Node]) -> Callable[[np.ndarray], np.ndarray]:
    """Nodes as a function of `given(0)`: from an array to one of its shape for each node."""
    kernel = interpret(Program(columns=tuple(nodes)))

    def function(x: np.ndarray) -> np.ndarray:
        columns = kernel.run(Block(0, x.size, given=x.reshape(1, -1), keep=True)).columns
        assert columns is not None
        return columns.reshape(-1, *x.shape)

    return function


class BriefKernel:
    """Interprets until that has cost as much as compiling. Runs are counted, never timed."""

    def __init__(self, program: Program, load: Callable[[Program], Kernel]) -> None:
        program = program.with_roots(expand(program.roots, _UNTRACED))
        scope = schedule(program.roots)
        nodes = sum(_UNTRACED.get(node.op, 1) for node in scope.nodes())
        self._program, self._load, self._spent = program, load, 0.0
        self._steps, self._budget = _steps(scope), _COMPILING + _FOR_EACH_NODE * nodes
        self._slow = interpret(program) if self._steps * _USUAL < self._budget else None

    def run(self, block: Block) -> Output:
        self._spent += self._steps * (_CALLING + block.count)
        if self._slow and self._spent < 2 * self._budget:
            return self._slow.run(block)
        return self._load(self._program).run(block)


def _steps(scope: Scope) -> float:
    nodes = sum(_STEPS.get(step.op, 1) for step in scope.steps if isinstance(step, Node))
    loops = (step for step in scope.steps if isinstance(step, Repeat))
    return nodes + sum(_passes(loop) * (_steps(loop.body) + 10) for loop in loops)


def _passes(loop: Repeat) -> float:
    """The most, for a model's own loop. A formula's ends early, or if optional, seldom runs."""
    optional = is_optional(loop.count)
    most = number(loop.count.args[1] if optional else loop.count)
    if most is None or most == math.inf:
        return math.inf
    if loop.span:
        return most
    return (most if loop.is_counted else min(most, _RETRIES)) / (16 if optional else 1)
