"""What a Dask worker runs for `Cluster`."""

from __future__ import annotations

import functools
import pickle
import threading
from dataclasses import dataclass

from ppl.backend import SOURCE_DIGEST, Kernel, Output, load
from ppl.planner.registry import installed
from ppl.version import __version__

ADVICE = "Install the same ppl and plugins on the scheduler and on every worker"
_KERNELS_KEPT = 16

_kernels: dict[str, Kernel] = {}
_compiling = threading.Lock()


@dataclass(frozen=True)
class Job:
    """`key` names a program, and `expected` is the client's `software`."""

    key: str
    expected: frozenset[str]
    blocked: frozenset[str]

    def run(self, blocks: bytes, program: bytes | None) -> list[Output] | Exception | None:
        """None asks for the program. An error is returned, to tell it from one of Dask's own."""
        try:
            self.compare(software(self.blocked), "a worker that joined")
            kernel = self._kernel(program)
            return [kernel.run(block) for block in pickle.loads(blocks)] if kernel else None
        except Exception as error:
            from tblib import pickling_support

            pickling_support.install(error)  # so that its traceback and cause travel too
            return error

    def compare(self, found: frozenset[str], who: str) -> None:
        sides = {"lacks": self.expected - found, "has": found - self.expected}
        parts = [f"{verb} {', '.join(sorted(names))}" for verb, names in sides.items() if names]
        if parts:
            raise ConnectionError(f"{who} differs from here: it {' and '.join(parts)}. {ADVICE}")

    def _kernel(self, program: bytes | None) -> Kernel | None:
        with _compiling:
            if program and self.key not in _kernels:
                try:
                    _kernels[self.key] = load(pickle.loads(program))
                except ImportError as error:
                    message = f"a worker lacks a module that the model's functions use: {error}"
                    raise ConnectionError(message) from None
                if len(_kernels) > _KERNELS_KEPT:
                    del _kernels[next(iter(_kernels))]
            return _kernels.get(self.key)


@functools.cache
def software(blocked: frozenset[str]) -> frozenset[str]:
    """ppl and its plugins. Checkouts share a version, so the code that runs blocks is hashed."""
    plugins = [
        f"plugin {entry.name} ({name} {version})"
        for entry, name, version in installed()
        if entry.name not in blocked
    ]
    return frozenset([f"ppl {__version__} (code {SOURCE_DIGEST[:8]})", *plugins])
