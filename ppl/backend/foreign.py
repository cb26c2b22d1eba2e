"""Calls to Python functions that work on plain arrays: `opaque` and `generated` nodes."""

from __future__ import annotations

import ctypes
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ppl.errors import ModelError
from ppl.graph.node import Node

STREAM_LENGTH = 16384
"""The samples that share one NumPy generator. Changing it changes the draws."""


def is_foreign(node: Node) -> bool:
    if node.op == "special":
        return not special_address(node.attr, len(node.args))
    return node.op in ("opaque", "generated")


@functools.cache
def special_address(name: str, arity: int) -> int:
    """Of a `scipy.special` function in C that takes doubles and then an unused int, or else 0."""
    from scipy.special import cython_special

    signature = f"double ({'double, ' * arity}int __pyx_skip_dispatch)".encode()
    arguments = ctypes.py_object, ctypes.c_char_p
    fits = ctypes.PYFUNCTYPE(ctypes.c_int, *arguments)(("PyCapsule_IsValid", ctypes.pythonapi))
    read = ctypes.PYFUNCTYPE(ctypes.c_void_p, *arguments)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    for exported, capsule in cython_special.__pyx_capi__.items():
        if re.sub(r"^__pyx_fuse_[\d_]+", "", exported) == name and fits(capsule, signature):
            return int(read(capsule, signature))
    return 0


def call_opaque(function: Callable[..., Any], args: Sequence[np.ndarray], size: int) -> np.ndarray:
    """The function gets copies, so it may write to them."""
    return _checked(function, function(*(arg.copy() for arg in args)), size)


def call_generated(
    function: Callable[..., Any], depth: int, args: Sequence[Any], samples: np.ndarray
) -> np.ndarray:
    """`args` are the key, `depth` indices, then the function's own. Where one is NaN, so is this.

    The function always fills a whole stream, so that a sample's draw does not depend on which
    others are active. The rest get the arguments of an active one.
    """
    result, left = np.full(len(samples), np.nan), np.ones(len(samples), bool)
    for arg in args[1:]:
        left &= arg == arg
    one_stream = samples[0] // STREAM_LENGTH == samples[-1] // STREAM_LENGTH
    address = [*args[: depth + 1], (samples[0] if one_stream else samples) // STREAM_LENGTH]
    while left.any():
        first, lanes = np.argmax(left), left.copy()
        for word in filter(np.ndim, address):
            lanes &= word == word[first]
        left &= ~lanes
        whole = np.count_nonzero(lanes) == len(samples) == STREAM_LENGTH
        active = slice(None) if whole else lanes
        places = slice(None) if whole else (samples[lanes] % STREAM_LENGTH).astype(np.intp)
        arrays = [np.full(STREAM_LENGTH, at(arg, first)) for arg in args[depth + 1 :]]
        for array, arg in zip(arrays, args[depth + 1 :], strict=True):
            array[places] = at(arg, active)
        seed = np.array([np.uint64(at(word, first)) for word in address]).view(np.uint32)
        drawn = function(np.random.default_rng(seed), *arrays, STREAM_LENGTH)
        result[active] = _checked(function, drawn, STREAM_LENGTH)[places]
    return result


def at(value: Any, lanes: Any) -> Any:
    """Some lanes of a column, or of a number that stands for all alike."""
    return value[lanes] if np.ndim(value) else value


def _checked(function: Callable[..., Any], result: Any, size: int) -> np.ndarray:
    values = np.array(result, np.float64)
    if values.shape not in ((), (size,)):
        name = getattr(function, "__name__", "a function")
        raise ModelError(
            f"`{name}` returned an array of shape {values.shape} for {size} samples",
            hint="it must return one number per sample",
        )
    return np.broadcast_to(values, size)
