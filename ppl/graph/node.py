"""Nodes, and the tracing that lets one NumPy formula work on floats, arrays and nodes alike."""

from __future__ import annotations

import functools
import itertools
import math
import struct
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np

from ppl.graph.ops import BOOL, F64, OPS, U32, U64, Op

Value: TypeAlias = Any
"""A float, a NumPy array or a `Node`. Formulas take and return any of them."""

_interned: weakref.WeakValueDictionary[Hashable, Node] = weakref.WeakValueDictionary()
_interning = threading.RLock()
_ids = itertools.count()
_SCALARS = {dtype: np.dtype(dtype).type for dtype in (F64, U64, U32, BOOL)}

# Operations whose value differs between samples, and those that only a run can know.
_VARYING = {"draw", "sample", "input", "opaque", "state", "fold", "take_lanes", "pack", "generated"}
_RANDOM = {"draw", "sample", "group", "input", "parameter", "take_lanes", "generated"}


def _operator(op: str, reflected: bool = False) -> Callable[[Node, Value], Node]:
    return lambda a, b: apply(op, b, a) if reflected else apply(op, a, b)


class Node:
    """One value per sample. Equal formulas are one node, so common work is shared.

    `loops` holds the ids of the loops that it must be computed inside. It is `varying` if it can
    differ between the lanes of a vector, and `random` if it depends on a draw or an argument.
    `==` traces a comparison: compare nodes with `is`, and key them by `id`.
    """

    __slots__ = ("__weakref__", "args", "attr", "dtype", "id", "loops", "op", "random", "varying")

    def __init__(self, op: str, args: tuple[Node, ...], attr: Any, dtype: str) -> None:
        self.op, self.args, self.attr, self.dtype, self.id = op, args, attr, dtype, next(_ids)
        self.varying: bool = op in _VARYING
        self.random: bool = op in _RANDOM
        self.loops: frozenset[int] = frozenset()
        for arg in args:
            self.varying |= arg.varying
            self.random |= arg.random
            if arg.loops:
                self.loops |= arg.loops
        if op in ("pass", "state"):
            self.loops = frozenset([attr.loop])
        elif op == "fold":
            self.loops -= {attr.loop}
        elif op == "take" and attr.name:
            self.random = True

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __and__, __rand__ = _operator("bitwise_and"), _operator("bitwise_and", True)
    __or__, __ror__ = _operator("bitwise_or"), _operator("bitwise_or", True)
    __xor__, __rxor__ = _operator("bitwise_xor"), _operator("bitwise_xor", True)
    __lshift__, __rlshift__ = _operator("left_shift"), _operator("left_shift", True)
    __rshift__, __rrshift__ = _operator("right_shift"), _operator("right_shift", True)
    __lt__, __gt__ = _operator("less"), _operator("less", True)
    __le__, __ge__ = _operator("less_equal"), _operator("less_equal", True)
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __neg__(self) -> Value:
        return apply("negative", self)

    def __abs__(self) -> Value:
        return apply("absolute", self)

    def __invert__(self) -> Value:
        return apply("invert", self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a traced value has no truth value: use np.where, & and | for if, and, or")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Value, **kwargs: Any) -> Value:
        name = ufunc.__name__
        if method != "__call__" or kwargs or ufunc.nout != 1:
            return NotImplemented
        if name in OPS:
            return apply(name, *args)
        if name in _SPELLINGS:
            return _SPELLINGS[name](*args)
        return opaque(ufunc, *args) if hasattr(np, name) else special.function(name)(*args)

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Value:
        spelling = _SPELLINGS.get(function.__name__)
        return spelling(*args, **kwargs) if spelling else NotImplemented

    def __repr__(self) -> str:
        return f"<{self.op} {self.attr}>" if not self.args else f"<{self.op} #{self.id}>"


_SPELLINGS: dict[str, Callable[..., Value]] = {
    "where": lambda *args: apply("where", *args),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "zeros_like": lambda x: const(0, x.dtype),
    "ones_like": lambda x: const(1, x.dtype),
    "greater": lambda a, b: apply("less", b, a),
    "greater_equal": lambda a, b: apply("less_equal", b, a),
    "logical_and": lambda a, b: a & b,
    "logical_or": lambda a, b: a | b,
    "logical_not": lambda x: ~x,
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == np.inf,
    "isfinite": lambda x: abs(x) < np.inf,
    "fabs": abs,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "exp2": lambda x: 2.0**x,
    "logaddexp": lambda a, b: np.where(
        a == b, a + np.log(2), np.maximum(a, b) + np.log1p(np.exp(-abs(a - b)))
    ),
}


def make(op: str, args: Sequence[Node] = (), attr: Hashable = None, dtype: str = F64) -> Node:
    """The one node with these parts, exactly as given."""
    identity = struct.pack("d", attr) if isinstance(attr, float) else attr  # NaN, and -0.0
    key = (op, dtype, identity, *[arg.id for arg in args])
    node = _interned.get(key)
    if node is None:
        with _interning:
            node = _interned.setdefault(key, Node(op, tuple(args), attr, dtype))
    return node


def const(value: Any, dtype: str = F64) -> Node:
    is_plain = type(value) is float and dtype == F64
    return make("const", (), value if is_plain else _SCALARS[dtype](value).item(), dtype)


def as_node(value: Value, dtype: str = F64) -> Node:
    """`value` as a node. A plain number takes `dtype`."""
    if isinstance(value, Node):
        return value
    return const(value, BOOL if isinstance(value, bool | np.bool_) else dtype)


def number(value: Value) -> float | None:
    """The value of a constant, or None for any other node."""
    if isinstance(value, Node):
        return value.attr if value.op == "const" else None
    return float(value)


def apply(op: str, *args: Value, attr: Hashable = None) -> Value:
    """An operation of the table: computed if its arguments are known, otherwise traced."""
    row = OPS[op]
    extra = () if attr is None else (attr,)
    if Node not in map(type, args):
        with np.errstate(all="ignore"):
            return np.asarray(row.function(*args, *extra))[()]
    nodes, dtype = _typed(op, row, args, attr)
    known = nodes[0].op == "const" and all(node.op == "const" for node in nodes)
    if known and not (op == "take" and attr.name):  # type: ignore[attr-defined]
        return const(apply(op, *(_SCALARS[n.dtype](n.attr) for n in nodes), attr=attr), dtype)
    simpler = _simplify(op, nodes, attr)
    return make(op, nodes, attr, dtype) if simpler is None else simpler


def _typed(op: str, row: Op, args: Sequence[Value], attr: Any) -> tuple[list[Node], str]:
    """The arguments as nodes of one type, and the result's type."""
    if row.composite:
        return [as_node(arg) for arg in args], row.dtype or F64
    if op in ("astype", "view", "take"):
        return list(args), attr.values.dtype.name if op == "take" else attr
    kinds = {arg.dtype if isinstance(arg, Node) else type(arg) for arg in args} - {float, int}
    if op != "where" and kinds in ({F64}, {U64}):  # Nearly every call, so it gets a short cut.
        dtype = str(*kinds)
        return [as_node(arg, dtype) for arg in args], row.dtype or dtype
    lead, operands = ([as_node(args[0])], args[1:]) if op == "where" else ([], args)
    logical = op in ("where", "invert", "equal", "not_equal") or op.startswith("bitwise")
    dtypes = {arg.dtype for arg in operands if isinstance(arg, Node)} or {
        F64 if np.result_type(*operands).kind == "i" else np.result_type(*operands).name
    }
    if dtypes != {BOOL} or not logical or any(as_node(arg).dtype != BOOL for arg in operands):
        dtypes = dtypes - {BOOL} or {F64}
    if len(dtypes) > 1:
        raise TypeError(f"{op} mixes {' and '.join(sorted(dtypes))}: convert with astype")
    (dtype,) = dtypes
    nodes = [as_node(arg, dtype) for arg in operands]
    return lead + [n if n.dtype == dtype else astype(n, dtype) for n in nodes], row.dtype or dtype


def _simplify(op: str, nodes: list[Node], attr: Any) -> Node | None:
    """A cheaper node with the same value, also where that is NaN or infinite."""
    x, y = nodes[0], nodes[-1]
    result: Node | None = None
    match op, number(x), number(y):
        case ("add" | "bitwise_or" | "bitwise_xor", 0, _) | ("multiply", 1, _):
            result = y
        case ("add" | "subtract" | "bitwise_or" | "bitwise_xor" | "left_shift", _, 0):
            result = x
        case ("multiply" | "divide" | "power", _, 1):
            result = x
        case ("multiply", _, _) if x is y:
            result = _square_of_root(x)
        case ("bitwise_or", _, _) if x is y:
            result = x
        case ("bitwise_and", True, _):
            result = y
        case ("bitwise_and", _, True):
            result = x
        case ("divide", _, float(divisor)) if (
            abs(math.frexp(divisor)[0]) == 0.5 < 1e300 * abs(divisor)
        ):
            result = x * (1 / divisor)
        case ("power", _, float(exponent)) if 0 < abs(exponent) <= 16 and (2 * exponent) % 1 == 0:
            result = _power(x, exponent)
        case ("negative", _, _) if x.op == "negative":
            result = x.args[0]
        case ("where", bool(condition), _):
            result = nodes[1] if condition else y
        case ("where", _, _) if nodes[1] is y:
            result = y
        case ("astype" | "view", _, _) if x.dtype == attr:
            result = x
    return result


def _square_of_root(x: Node) -> Value | None:
    """`x * x` with no square root, if `x` is one, or is one held to a constant bound."""
    if x.op == "sqrt":
        return apply("where", x.args[0] < 0, np.nan, x.args[0])
    bound = number(x.args[1]) if x.op in ("minimum", "maximum") else None
    if bound is None or not bound >= 0 or x.args[0].op != "sqrt":
        return None
    return apply(x.op, _square_of_root(x.args[0]), bound * bound)


def _power(x: Value, exponent: float) -> Value:
    if exponent < 0:
        return _power(1 / x, -exponent)
    if exponent <= 1:
        return x if exponent == 1 else np.sqrt(x)
    if exponent % 2 == 0:
        root = _power(x, exponent / 2)
        return root * root
    return _power(x, exponent - 1) * x


def composite(
    cost: float, dtype: str = F64
) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Keeps a formula as one node, named after it, so that later stages can recognise it."""

    def register(formula: Callable[..., Value]) -> Callable[..., Value]:
        OPS[formula.__name__] = Op(formula, dtype, cost, composite=True)
        return functools.wraps(formula)(functools.partial(apply, formula.__name__))

    return register


def astype(x: Value, dtype: str) -> Value:
    """`x` converted. Between floats and integers, only whole numbers below 2^31 are kept."""
    return x if isinstance(x, Node) and x.dtype == dtype else apply("astype", x, attr=dtype)


def view(x: Value, dtype: str) -> Value:
    """The bits of a float64 as a uint64, or the reverse."""
    return apply("view", x, attr=dtype)


def fma(a: Value, b: Value, c: Value) -> Value:
    return apply("fma", a, b, c)


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers that a kernel is handed rather than compiled with: `table[i]` is a formula.

    `values` is a flat array of float64, uint64 or uint32. An index is clamped to the table, and
    NaN reads the first entry. A run's arguments can replace the values of a table with a `name`.
    """

    values: np.ndarray
    name: str | None = None

    def __getitem__(self, index: Value) -> Value:
        return apply("take", as_node(index) if self.name else index, attr=self)


def opaque(function: Callable[..., Any], *args: Value) -> Value:
    """A call that cannot be traced: `function` gets plain arrays, once per block of samples."""
    if not any(isinstance(arg, Node) for arg in args):
        return function(*args)
    return make("opaque", [as_node(arg) for arg in args], function)


class _Special:
    """`scipy.special` for formulas, imported only when a value is needed: `special.gammaln(x)`."""

    def function(self, name: str) -> Callable[..., Value]:
        if name in OPS:
            return functools.partial(apply, name)
        return functools.partial(apply, "special", attr=name)

    def __getattr__(self, name: str) -> Callable[..., Value]:
        return self.function(name)


special = _Special()
