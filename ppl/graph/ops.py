"""The table of operations: what each computes in NumPy, and what it costs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

F64, U64, U32, BOOL = "float64", "uint64", "uint32", "bool"


@dataclass(frozen=True)
class Op:
    """An operation on numbers, lane by lane.

    `function` takes the arguments, then the node's attribute if it has one. `dtype` is the
    result's, or None for that of the arguments. `cost` is in additions. A `composite` function is
    itself a formula, so a kernel traces it rather than knowing it.

    `ir` is the LLVM instruction or intrinsic: for floats, then after a `|` for integers if that
    differs. `libm` names the C function, for arguments that are the same in all lanes. A function
    with neither `ir` nor `composite` has its vector version in `ppl.backend.functions`.
    """

    function: Callable[..., Any]
    dtype: str | None = None
    cost: float = 1
    composite: bool = False
    ir: str | None = None
    libm: str | None = None


def scipy_special(name: str) -> Callable[..., Any]:
    """A function of `scipy.special`, which is slow to import, and so imported when called."""

    def function(*args: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(*args)

    return function


def _take(index: Any, table: Any) -> Any:
    last = len(table.values) - 1
    return table.values[np.fmin(np.fmax(index, 0), last).astype(np.intp)]


def _look_up(*args: Any) -> Any:
    return args[-1].look_up(*args[:-1])


def _round(x: Any) -> Any:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.copysign(1.0, x), whole)


def _reverse_bits(x: Any) -> Any:
    for width, mask in (1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F):
        x = (x >> width) & mask | (x & mask) << width
    return x.byteswap()


OPS: dict[str, Op] = {
    "add": Op(np.add, ir="fadd|add"),
    "subtract": Op(np.subtract, ir="fsub|sub"),
    "multiply": Op(np.multiply, ir="fmul|mul"),
    "divide": Op(np.divide, F64, 6, ir="fdiv"),
    "negative": Op(np.negative),
    "fma": Op(lambda a, b, c: a * b + c, F64, ir="llvm.fmuladd"),  # fused where possible
    "absolute": Op(np.absolute, F64, ir="llvm.fabs"),
    "copysign": Op(np.copysign, F64, ir="llvm.copysign"),
    "sqrt": Op(np.sqrt, F64, 10, ir="llvm.sqrt"),
    "floor": Op(np.floor, F64, ir="llvm.floor"),
    "ceil": Op(np.ceil, F64, ir="llvm.ceil"),
    "trunc": Op(np.trunc, F64, ir="llvm.trunc"),
    "rint": Op(np.rint, F64, ir="llvm.rint"),
    "round": Op(_round, F64, 5, composite=True),  # halves go away from zero
    "sign": Op(lambda x: np.where(x > 0, 1.0, np.where(x < 0, -1.0, x)), F64, 4, composite=True),
    "remainder": Op(np.remainder, F64, 40),
    "minimum": Op(np.minimum, cost=2),
    "maximum": Op(np.maximum, cost=2),
    "smaller": Op(np.minimum, F64),  # These two are for a first argument that is never NaN.
    "larger": Op(np.maximum, F64),
    "less": Op(np.less, BOOL, ir="fcmp olt|icmp ult"),
    "less_equal": Op(np.less_equal, BOOL, ir="fcmp ole|icmp ule"),
    "equal": Op(np.equal, BOOL, ir="fcmp oeq|icmp eq"),
    "not_equal": Op(np.not_equal, BOOL, ir="fcmp une|icmp ne"),
    "where": Op(np.where),
    "bitwise_and": Op(np.bitwise_and, ir="and"),
    "bitwise_or": Op(np.bitwise_or, ir="or"),
    "bitwise_xor": Op(np.bitwise_xor, ir="xor"),
    "invert": Op(np.invert),
    "left_shift": Op(np.left_shift, ir="shl"),
    "right_shift": Op(np.right_shift, ir="lshr"),
    "reverse_bits": Op(_reverse_bits, U32, 3, ir="llvm.bitreverse"),
    "join": Op(lambda high, low: np.uint64(high) << 32 | low, U64),  # of two uint32
    "astype": Op(lambda x, dtype: np.asarray(x).astype(dtype)),
    "view": Op(lambda x, dtype: np.asarray(x).view(dtype), cost=0),
    "design_bits": Op(np.asarray, cost=0),  # marks bits that a kernel should compute ahead
    "take": Op(_take, cost=5),
    # The attribute of these five is of a class in `ppl.graph.lookups`.
    "polynomial": Op(_look_up, F64, 18),
    "spline": Op(_look_up, F64, 12),
    "steps": Op(_look_up, F64, 8),
    "stairs": Op(_look_up, F64, 10),
    "choice": Op(_look_up, F64, 6),
    "exp": Op(np.exp, F64, 20, libm="exp"),
    "expm1": Op(np.expm1, F64, 25, libm="expm1"),
    "log": Op(np.log, F64, 25, libm="log"),
    "log1p": Op(np.log1p, F64, 30, libm="log1p"),
    "log2": Op(np.log2, F64, 25, libm="log2"),
    "log10": Op(np.log10, F64, 25, libm="log10"),
    "power": Op(np.power, F64, 60, libm="pow"),
    "modest_power": Op(np.power, F64, 45, libm="pow"),  # for an exponent from -3 to 3
    "sin": Op(np.sin, F64, 30, libm="sin"),
    "cos": Op(np.cos, F64, 30, libm="cos"),
    "tan": Op(np.tan, F64, 45, libm="tan"),
    "arcsin": Op(np.arcsin, F64, 60, libm="asin"),
    "arccos": Op(np.arccos, F64, 60, libm="acos"),
    "arctan": Op(np.arctan, F64, 45, libm="atan"),
    "arctan2": Op(np.arctan2, F64, 45, libm="atan2"),
    "sinh": Op(np.sinh, F64, 40, libm="sinh"),
    "cosh": Op(np.cosh, F64, 30, libm="cosh"),
    "tanh": Op(np.tanh, F64, 40, libm="tanh"),
    "gammaln": Op(scipy_special("gammaln"), F64, 70, libm="lgamma"),
    "erf": Op(scipy_special("erf"), F64, 70, libm="erf"),
    "erfc": Op(scipy_special("erfc"), F64, 60, libm="erfc"),
    "erfcx": Op(scipy_special("erfcx"), F64, 40),
    "ndtr": Op(scipy_special("ndtr"), F64, 60),
    "ndtri": Op(scipy_special("ndtri"), F64, 50),
    # Any other function of scipy.special. The attribute is its name.
    "special": Op(lambda *args: scipy_special(args[-1])(*args[:-1]), F64, 1000),
}
