"""A Dask scheduler and workers as processes of their own, reachable only from this machine."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

# Without a host, Dask listens on every interface, and contacts a public address to learn its own.
_PRIVATE = ["--host", "127.0.0.1", "--protocol", "tcp"]
_PRIVATE += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_PATIENCE_SECONDS = 120


class Loopback:
    """Leaving the `with` block ends every process that was started."""

    def __init__(self) -> None:
        self.processes: list[subprocess.Popen[bytes]] = []
        self._folder = tempfile.TemporaryDirectory()
        self._contact = Path(self._folder.name, "scheduler.json")

    def __enter__(self) -> Self:
        self.scheduler = self._start("dask_scheduler", ["--port", "0"], {})
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
        self._folder.cleanup()

    @property
    def address(self) -> str:
        """The scheduler's, once it listens."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.scheduler.poll() is None and time.monotonic() < deadline:
            try:
                return str(json.loads(self._contact.read_text())["address"])
            except (FileNotFoundError, json.JSONDecodeError):
                time.sleep(0.05)
        raise RuntimeError(Path(self._folder.name, "log").read_text())

    def worker(self, environment: Mapping[str, str] = {}) -> subprocess.Popen[bytes]:
        """Starts a worker of one thread."""
        options = [self.address, "--nthreads", "1", "--no-nanny"]
        return self._start("dask_worker", options, environment)

    def _start(
        self, module: str, options: list[str], environment: Mapping[str, str]
    ) -> subprocess.Popen[bytes]:
        if not self.processes:
            options = [*options, "--scheduler-file", str(self._contact)]
        with open(Path(self._folder.name, "log"), "ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.{module}", *_PRIVATE, *options],
                env={**os.environ, "DASK_TEMPORARY_DIRECTORY": self._folder.name, **environment},
                cwd=self._folder.name,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process
