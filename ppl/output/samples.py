"""Samples as named columns, and those as CSV or Parquet."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from ppl.errors import ModelError, did_you_mean
from ppl.estimation.executors import Threads
from ppl.graph.model import Graph, Named, Scenario
from ppl.graph.node import Node

_ROW_GROUP_VALUES = 4_000_000


@dataclass
class Selection:
    """A node for each column, and the columns that belong to each chosen name."""

    columns: list[str] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    places: dict[str, int | slice] = field(default_factory=dict)

    def add(self, name: str, named: Named) -> None:
        start = len(self.nodes)
        self.nodes += named.nodes
        if named.first is None:
            self.columns.append(name)
            self.places[name] = start
        else:
            self.columns += [f"{name}[{named.first + k}]" for k in range(len(named.nodes))]
            self.places[name] = slice(start, len(self.nodes))

    def split(self, table: np.ndarray) -> dict[str, np.ndarray]:
        """Views of a table with one row per column, by name."""
        return {name: table[place].T for name, place in self.places.items()}


def select(graph: Graph, names: Sequence[str]) -> Selection:
    """These names or elements, or without any, every name that is random."""
    base, selection = graph.scenarios[0], Selection()
    for name in dict.fromkeys(names):
        selection.add(name, _find(base, name))
    if not names:
        for name, named in base.names.items():
            if any(node.random for node in named.nodes):
                selection.add(name, named)
    if not selection.nodes:
        hint = "give the value a name outside any loop, as in `total = sum(loss)`"
        raise ModelError("the model has no random value with a name to sample", hint=hint)
    return selection


def _find(base: Scenario, wanted: str) -> Named:
    wanted = unicodedata.normalize("NFKC", wanted)
    element = re.fullmatch(r"(.+)\[(-?[0-9]{1,18})\]", wanted)
    name = element[1] if element else wanted
    if name not in base.names:
        rule = "name a number or an array of constant length that is visible outside loops"
        raise ModelError(f"cannot sample `{name}`", hint=did_you_mean(name, base.names) or rule)
    named = base.names[name]
    if not element:
        return named
    if named.first is None:
        raise ModelError(f"cannot sample `{wanted}`: `{name}` is not an array")
    position = int(element[2]) - named.first
    if not 0 <= position < len(named.nodes):
        ends = f"{named.first} to {named.first + len(named.nodes) - 1}"
        raise ModelError(f"cannot sample `{wanted}`: `{name}` runs from {ends}")
    return Named((named.nodes[position],))


def write_csv(
    file: IO[bytes], columns: list[str], chunks: Iterable[np.ndarray], threads: int | None = None
) -> None:
    """Each number is the shortest text that reads back as the same double."""
    import pyarrow
    import pyarrow.csv

    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=16384)

    def encode(chunk: np.ndarray) -> Any:
        text = pyarrow.BufferOutputStream()
        pyarrow.csv.write_csv(_table(columns, chunk + 0.0), text, options)  # -0 + 0 is 0
        return text.getvalue()

    # A column is named by an identifier, which needs no quotes and cannot be a spreadsheet formula.
    header = ",".join(columns).encode() + b"\n"
    with Threads(threads) as pool:  # writing a number takes far longer than drawing it
        for text in pool.map(encode, chunks):
            file.write(header)
            file.write(text)
            header = b""
    file.write(header)


def write_parquet(file: IO[bytes], columns: list[str], chunks: Iterable[np.ndarray]) -> None:
    import pyarrow.parquet

    schema = _table(columns, np.empty((len(columns), 0))).schema
    # Random doubles neither repeat nor compress, so the usual encodings would only cost time.
    with pyarrow.parquet.ParquetWriter(
        file, schema, use_dictionary=False, compression="none", write_statistics=False
    ) as writer:
        for group in _regroup(chunks, _ROW_GROUP_VALUES):
            writer.write_table(pyarrow.concat_tables(_table(columns, chunk) for chunk in group))


def _table(columns: list[str], chunk: np.ndarray) -> Any:
    import pyarrow

    # From buffers, because `pyarrow.array` would first import pandas wherever that is installed.
    buffers = [[None, pyarrow.py_buffer(np.ascontiguousarray(row))] for row in chunk]
    arrays = [pyarrow.Array.from_buffers(pyarrow.float64(), chunk.shape[1], b) for b in buffers]
    return pyarrow.Table.from_arrays(arrays, names=columns)


def _regroup(chunks: Iterable[np.ndarray], values: int) -> Iterable[list[np.ndarray]]:
    held: list[np.ndarray] = []
    for chunk in chunks:
        held.append(chunk)
        if sum(part.size for part in held) >= values:
            yield held
            held = []
    if held:
        yield held
