"""Compiling functions together with the routines that they need, and each only once."""

from __future__ import annotations

import os
import threading
from collections.abc import Collection

from ppl.backend.foreign import special_address
from ppl.backend.native import jit, library
from ppl.backend.native.ir import Unit, module, symbol

_UNITS_KEPT = 512

_lock = threading.Lock()
_routines: dict[tuple[str, jit.Target], jit.Code] = {}
_recent: dict[tuple[Unit, jit.Target], jit.Code] = {}

if hasattr(os, "register_at_fork"):  # A child would wait for ever for a thread that it lacks.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def start_compiling(routines: Collection[str]) -> None:
    """LLVM does not hold the GIL, so it can work on another thread. `compiled` waits for it."""
    target = jit.current_target()
    if any((name, target) not in _routines for name in routines):
        threading.Thread(target=compiled, args=([], target, routines)).start()


def compiled(
    units: Collection[Unit], target: jit.Target, wanted: Collection[str] = ()
) -> dict[Unit, jit.Code]:
    """All that is new goes into one module, since each module costs LLVM some milliseconds."""
    with _lock:
        code = {unit: _recent.pop((unit, target)) for unit in units if (unit, target) in _recent}
        new = {symbol(f"unit{k}"): unit for k, unit in enumerate(units) if unit not in code}
        called = (name for unit in new.values() for name in sorted(unit.callees))
        routines, imports = _callees([*wanted, *called], target)
        if new or routines:
            functions = new | {symbol(name): unit for name, unit in routines.items()}
            made = jit.compile_module(module(functions), functions, imports, target)
            _routines.update(((name, target), made[symbol(name)]) for name in routines)
            code.update((unit, made[name]) for name, unit in new.items())
        _recent.update(((unit, target), code[unit]) for unit in units)
        while len(_recent) > _UNITS_KEPT:
            del _recent[next(iter(_recent))]
        return code


def _callees(pending: list[str], target: jit.Target) -> tuple[dict[str, Unit], dict[str, int]]:
    """The routines that are still to be compiled, by name; and the others' addresses, by symbol."""
    routines: dict[str, Unit] = {}
    imports: dict[str, int] = {}
    for name in pending:
        kind, *options = name.split("-")
        if kind == "scipy":
            imports[symbol(name)] = special_address(options[0], int(options[1]))
        elif (name, target) in _routines:
            imports[symbol(name)] = _routines[name, target].address
        elif name not in routines:
            routines[name] = library.source(name, target)
            pending += sorted(routines[name].callees)
    return routines, imports
