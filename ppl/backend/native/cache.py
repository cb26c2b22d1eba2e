"""The routines' machine code, kept beside the bytecode. Nothing of a model is ever kept.

Whoever can write there can run code anyway. A file is used only if it bears the digest of its
content and of what that was made from, so a stale, torn or unwritable one just costs compiling.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
from pathlib import Path
from typing import NamedTuple

from ppl.backend import SOURCE_DIGEST
from ppl.backend.native import jit, library
from ppl.backend.native.ir import module, symbol

FOLDER = Path(importlib.util.cache_from_source(__file__)).with_name("routines")


class Routine(NamedTuple):
    callees: list[str]
    object_code: bytes


def routine(name: str, target: jit.Target) -> Routine:
    path, stored = FOLDER / f"{name}.{_digest(repr(target).encode())[:8].decode()}", b""
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
    digest, _, content = stored.partition(b"\n")
    origin = f"{SOURCE_DIGEST} {jit.VERSION} {name} {target}".encode()
    if digest != _digest(origin + content):
        unit = library.source(name, target)
        code = jit.object_code(module({symbol(name): unit}), target)
        content = " ".join(sorted(unit.callees)).encode() + b"\n" + code
        with contextlib.suppress(OSError):
            FOLDER.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_digest(origin + content) + b"\n" + content)
    callees, _, code = content.partition(b"\n")
    return Routine(callees.decode().split(), code)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
