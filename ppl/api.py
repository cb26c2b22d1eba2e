"""Models as Python objects. The command is a thin layer over this module."""

from __future__ import annotations

import numbers
import os
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from ppl import estimation
from ppl.compiler import compile_model
from ppl.errors import ModelError, Source, Span
from ppl.estimation.cluster import Cluster
from ppl.estimation.executors import Threads
from ppl.graph.model import Graph
from ppl.output.results import Results
from ppl.output.samples import select
from ppl.planner.registry import Registry
from ppl.syntax.parser import MAX_CHARACTERS, too_long

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["Model", "Results", "compile", "load", "read_source"]

Settings = Mapping[str, str | float]
Functions = Mapping[str, Callable[..., Any]]

_RANGES = {
    "seed": (0, 2**64 - 1),
    "samples": (2, 10**12),
    "n": (0, 10**12),
    "threads": (1, 1024),
}


class CallError(ValueError):
    """An argument of a call is wrong, rather than the model."""

    @classmethod
    def of(cls, error: ModelError) -> CallError:
        return cls("; ".join(filter(None, [error.message, error.hint])))


class Model:
    """A compiled model. `load` and `compile` make one."""

    def __init__(
        self,
        source: Source,
        folder: Path,
        *,
        set: Settings | None = None,
        data: Mapping[str, ArrayLike] | None = None,
        functions: Functions | None = None,
        no_plugins: Iterable[str] = (),
    ) -> None:
        self.source, self._no_plugins = source, _names(no_plugins)
        self.registry = plugin_registry(self._no_plugins)
        self.folder, self._settings = folder, dict(set or {})
        self._data, self._functions = dict(data or {}), dict(functions or {})
        self.graph = self._compile({})

    def run(
        self,
        *,
        seed: int | None = None,
        set: Settings | None = None,
        samples: float | None = None,
        threads: int | None = None,
        client: Any = None,
        progress: Callable[[str, float], None] | None = None,
    ) -> Results:
        """Answers every query.

        `set` replaces definitions by numbers or expressions, and `samples` replaces every query's
        own. `client` is a Dask client, or a scheduler's address. `progress` is called with a
        query's label and the fraction of it that is done.
        """
        graph, seed = self._prepare(set, seed)
        count = None if samples is None else whole("samples", samples)
        with self._executor(threads, client) as executor:
            results = estimation.run(
                graph, self.registry, seed=seed, samples=count, executor=executor, progress=progress
            )
        settings = {**self._settings, **(set or {})}
        inputs = estimation.inputs(graph)
        return Results(results, inputs, seed, graph, settings, count, self._no_plugins)

    def sample(
        self,
        n: float,
        names: Iterable[str] = (),
        *,
        seed: int | None = None,
        set: Settings | None = None,
        threads: int | None = None,
    ) -> dict[str, np.ndarray]:
        """`n` independent samples of `names`, or of everything random that has a name.

        A number gives an array of shape (n,), and an array of k elements one of shape (n, k).
        """
        graph, seed = self._prepare(set, seed)
        selection = select(graph, _names(names))
        table = np.empty((len(selection.nodes), whole("n", n)))
        for _ in self._draws(
            graph, selection.nodes, table.shape[1], seed, _threads(threads), table
        ):
            pass
        return selection.split(table)

    def stream(
        self,
        n: float,
        names: Iterable[str] = (),
        *,
        seed: int | None = None,
        set: Settings | None = None,
        threads: int | None = None,
    ) -> tuple[list[str], Iterator[np.ndarray]]:
        """The samples of `sample` in flat memory: column names, and chunks of a row per column."""
        graph, seed = self._prepare(set, seed)
        selection = select(graph, _names(names))
        chunks = self._draws(graph, selection.nodes, whole("n", n), seed, _threads(threads))
        return selection.columns, chunks

    def explain(self, *, seed: int | None = None, set: Settings | None = None) -> str:
        """Each query's graph, samplers and method, with the reasons for choosing them."""
        from ppl.output.explain import explanation_text

        graph, seed = self._prepare(set, seed)
        explanations = estimation.explain(graph, self.registry, seed=seed)
        return explanation_text(graph, explanations)

    def __repr__(self) -> str:
        base = self.graph.scenarios[0]
        counts = f"{len(base.variables)} variables, {len(base.queries)} queries"
        return f"<ppl.Model {self.source.name}: {counts}>"

    def _compile(self, settings: Settings) -> Graph:
        return compile_model(
            self.source,
            self.registry.families,
            folder=self.folder,
            settings={**self._settings, **settings},
            data=self._data,
            functions=self._functions,
        )

    def _prepare(self, settings: Settings | None, seed: int | None) -> tuple[Graph, int]:
        graph = self._compile(settings) if settings else self.graph
        return graph, choose_seed(graph, seed)

    def _executor(self, threads: int | None, client: Any) -> Threads | Cluster:
        if client is None:
            return _threads(threads)
        if threads is not None:
            raise CallError("threads are set on each Dask worker, so give one or the other")
        return Cluster(client, self.registry)

    def _draws(
        self,
        graph: Graph,
        nodes: list[Any],
        n: int,
        seed: int,
        executor: Threads,
        into: np.ndarray | None = None,
    ) -> Iterator[np.ndarray]:
        with executor:
            yield from estimation.draws(
                graph, self.registry, nodes, n, seed=seed, executor=executor, into=into
            )


def load(
    path: str | os.PathLike[str],
    *,
    set: Settings | None = None,
    data: Mapping[str, ArrayLike] | None = None,
    functions: Functions | None = None,
    no_plugins: Iterable[str] = (),
) -> Model:
    """The model in a file. `data` and `functions` are names that it can use without defining."""
    with open(path, "rb") as file:
        source = read_source(file, os.fspath(path))
    folder = Path(path).absolute().parent
    return Model(source, folder, set=set, data=data, functions=functions, no_plugins=no_plugins)


def compile(
    text: str,
    *,
    set: Settings | None = None,
    data: Mapping[str, ArrayLike] | None = None,
    functions: Functions | None = None,
    no_plugins: Iterable[str] = (),
) -> Model:
    """The model in `text`, with the options of `load`. Data files are in the current folder."""
    if not isinstance(text, str):
        raise TypeError(f"compile takes a model's text, not {type(text).__name__}: try ppl.load")
    source = Source("<model>", text)
    return Model(source, Path.cwd(), set=set, data=data, functions=functions, no_plugins=no_plugins)


def read_source(file: IO[bytes], name: str) -> Source:
    most = 4 * MAX_CHARACTERS  # UTF-8 has up to four bytes a character.
    content = file.read(most + 1)
    if content.startswith(b"PK\3\4"):
        hint = 'write a text file that reads it: `x = data("book.xlsx", "column")`'
        raise ModelError(f"{name} is a workbook or an archive, not a model", hint=hint)
    if len(content) > most:
        raise too_long(name)
    try:
        return Source(name, content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        start = len(error.object[: error.start].decode())
        span = Span(Source(name, error.object.decode(errors="replace")), start, start + 1)
        hint = "save it again, choosing the encoding UTF-8"
        raise ModelError("the file is not UTF-8 text", span, hint) from None


def plugin_registry(blocked: Iterable[str]) -> Registry:
    try:
        return Registry(blocked)
    except ModelError as error:
        raise CallError.of(error) from None


def choose_seed(graph: Graph, seed: int | None) -> int:
    """The caller's seed, or else the model's, or else a fresh one that is short enough to type."""
    if seed is not None:
        return whole("seed", seed)
    return random.SystemRandom().randrange(10**9) if graph.seed is None else graph.seed


def whole(name: str, value: Any) -> int:
    """A whole number within the range of the argument called `name`."""
    low, high = _RANGES[name]
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (real and low <= value <= high and value % 1 == 0):
        raise CallError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def _threads(count: int | None) -> Threads:
    return Threads(None if count is None else whole("threads", count))


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
