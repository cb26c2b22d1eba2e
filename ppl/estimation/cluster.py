"""Running blocks on a Dask cluster. A program travels as data, and each worker compiles it once."""

from __future__ import annotations

import functools
import itertools
import pickle
from collections.abc import Iterable, Iterator
from typing import Any, Self

from ppl.backend import Block, Kernel, Output, Program, load
from ppl.estimation.executors import Runner, in_order
from ppl.planner.registry import Registry, installed
from ppl.version import __version__

_BLOCKS_PER_TASK = 32
_CONNECT_SECONDS = 10
_NO_WORKER_SECONDS = 20


class Cluster:
    """`client` is a Dask client, which is left open, or the address of a scheduler."""

    def __init__(self, client: Any, registry: Registry) -> None:
        try:
            import distributed
        except ImportError:
            raise ConnectionError(
                'this needs Dask: pip install ".[dask]" in ppl\'s folder'
            ) from None
        self._owned = isinstance(client, str)
        self._blocked = registry.blocked
        if self._owned:
            try:
                client = distributed.Client(client, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise ConnectionError(f"no Dask scheduler answers at {client}: {error}") from None
        self._client = client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owned:
            self._client.close()

    def runner(self, program: Program) -> Runner:
        import cloudpickle

        # A task, unlike scattered data, is computed again if its worker dies.
        shipped = self._client.submit(bytes, cloudpickle.dumps(program))
        expected = _software(self._blocked)

        def submit(blocks: list[Block]) -> _Task:
            job = self._client.submit(_run, expected, self._blocked, shipped, blocks, pure=False)
            return _Task(self, job)

        def run(blocks: Iterable[Block]) -> Iterator[Output]:
            rest = iter(blocks)
            tasks = iter(lambda: list(itertools.islice(rest, _BLOCKS_PER_TASK)), [])
            return itertools.chain.from_iterable(in_order(submit, tasks, 4 * self.threads()))

        self.threads()
        try:
            found = self._client.run(_software, self._blocked)
        except ImportError as error:
            raise ConnectionError(f"a worker cannot import ppl {__version__}: {error}") from None
        for worker, software in found.items():
            _compare(expected, software, f"the worker at {worker}")
        return run

    def threads(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_NO_WORKER_SECONDS)
        except TimeoutError:
            message = f"the Dask scheduler had no worker for {_NO_WORKER_SECONDS} seconds"
            raise ConnectionError(message) from None
        return int(sum(self._client.nthreads().values())) or 1


class _Task:
    """A future that does not wait for ever on a cluster that has lost its workers or scheduler."""

    def __init__(self, cluster: Cluster, future: Any) -> None:
        self._cluster, self._future = cluster, future
        self.cancel = future.cancel

    def result(self) -> Any:
        from distributed import CancelledError, KilledWorker

        while True:
            try:
                return self._future.result(timeout=5)
            except TimeoutError:
                self._cluster.threads()
            except (CancelledError, KilledWorker) as error:
                raise ConnectionError(f"the Dask cluster gave up on the run: {error}") from None


@functools.cache
def _software(blocked: frozenset[str]) -> frozenset[str]:
    plugins = (
        f"{e.name} ({package} {v})" for e, package, v in installed() if e.name not in blocked
    )
    return frozenset([f"ppl {__version__}", *plugins])


def _compare(expected: frozenset[str], found: frozenset[str], who: str) -> None:
    if found != expected:
        lacks, has = (
            ", ".join(sorted(x)) or "nothing" for x in (expected - found, found - expected)
        )
        raise ConnectionError(
            f"{who} differs from this installation: it lacks {lacks}, and adds {has}."
            " Install the same ppl and plugins everywhere"
        )


@functools.lru_cache(maxsize=8)
def _kernel(shipped: bytes) -> Kernel:
    return load(pickle.loads(shipped))


def _run(
    expected: frozenset[str], blocked: frozenset[str], shipped: bytes, blocks: list[Block]
) -> list[Output]:
    _compare(expected, _software(blocked), "a worker that joined")
    return [_kernel(shipped).run(block) for block in blocks]
