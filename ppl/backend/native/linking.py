"""Compiling functions, each only once, and linking them to the routines that they need."""

from __future__ import annotations

import os
import threading
from collections.abc import Collection

from ppl.backend.foreign import special_address
from ppl.backend.native import cache, jit
from ppl.backend.native.ir import Unit, module, symbol

_UNITS_KEPT = 512

_lock = threading.Lock()
_routines: dict[tuple[str, jit.Target], jit.Code] = {}
_recent: dict[tuple[Unit, jit.Target], jit.Code] = {}

if hasattr(os, "register_at_fork"):  # A child would wait for ever for a thread that it lacks.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def compiled(units: Collection[Unit], target: jit.Target) -> dict[Unit, jit.Code]:
    """All that is new goes into one module, since each module costs LLVM some milliseconds."""
    with _lock:
        code = {unit: _recent.pop((unit, target)) for unit in units if (unit, target) in _recent}
        new = {symbol(f"unit{k}"): unit for k, unit in enumerate(units) if unit not in code}
        if new:
            called = [name for unit in new.values() for name in sorted(unit.callees)]
            routines, imports = _callees(called, target)
            objects = [jit.object_code(module(new), target), *routines.values()]
            made = jit.link(objects, [*new, *map(symbol, routines)], imports)
            _routines.update(((name, target), made[symbol(name)]) for name in routines)
            code.update((unit, made[name]) for name, unit in new.items())
        _recent.update(((unit, target), code[unit]) for unit in units)
        while len(_recent) > _UNITS_KEPT:
            del _recent[next(iter(_recent))]
        return code


def _callees(pending: list[str], target: jit.Target) -> tuple[dict[str, bytes], dict[str, int]]:
    """The code of routines not yet linked, by name; and the others' addresses, by symbol."""
    routines: dict[str, bytes] = {}
    imports: dict[str, int] = {}
    for name in pending:
        kind, *options = name.split("-")
        if kind == "scipy":
            imports[symbol(name)] = special_address(options[0], int(options[1]))
        elif (name, target) in _routines:
            imports[symbol(name)] = _routines[name, target].address
        elif name not in routines:
            callees, routines[name] = cache.routine(name, target)
            pending += callees
    return routines, imports
