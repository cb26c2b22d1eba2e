"""Compiling a program, and calling it on a block."""

from __future__ import annotations

import ctypes
import functools
import threading

import numpy as np

from ppl.backend import limits
from ppl.backend.evaluator import table_values
from ppl.backend.native import jit, library
from ppl.backend.native.frame import Layout, Store, Word
from ppl.backend.native.source import Totals, kernel_source
from ppl.backend.program import Block, Output, Program
from ppl.graph.lanes import GROUP_SIZE

_ALL_ONES = (1 << 64) - 1
_compiling = threading.Lock()


@functools.lru_cache(maxsize=256)
def _compiled(text: str, callees: frozenset[str], target: jit.Target) -> jit.Code:
    return jit.compile_function(text, "kernel", library.addresses(callees, target), target)


class NativeKernel:
    def __init__(self, program: Program) -> None:
        target = jit.current_target()
        text, callees, self._layout, self._cost = kernel_source(program, target)
        with _compiling:
            self._code = _compiled(text, frozenset(callees), target)
        self._call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(self._code.address)
        self._program, self._lanes = program, target.lanes
        self._totals = Totals.of(program, target.lanes)
        empty = Output.empty(program, Block(0, 0))
        parts = [np.zeros(self._totals.maxima), empty.maxima, *empty.bins]
        self._no_totals = np.concatenate([part.ravel() for part in parts])
        self._tables = {table: _padded(table_values(table, {})) for table in self._layout.tables}
        self._named = [table for table in self._tables if table.name]
        self._threads = threading.local()

    def run(self, block: Block) -> Output:
        if not hasattr(self._threads, "frame"):
            self._threads.frame = self._new_frame()
        frame: _Frame = self._threads.frame
        columns = self._bind(frame, block)
        while True:
            np.copyto(frame.totals, self._no_totals)
            frame.words[Word.WORK], frame.words[Word.UNDEFINED] = 0, _ALL_ONES
            if not (status := self._call(frame.address)):
                return self._output(frame, block, columns)
            outcome = self._layout.exits[status - 1]
            if not isinstance(outcome, Store):
                raise outcome()
            frame.enlarge(outcome)

    def _new_frame(self) -> _Frame:
        frame = _Frame(self._layout, self._lanes, self._totals.end, len(self._program.columns))
        for table, values in self._tables.items():
            frame.set_table(self._layout.tables[table], values)
        return frame

    def _bind(self, frame: _Frame, block: Block) -> np.ndarray | None:
        """Writes the block into the frame. Gives the array that its columns will be written to."""
        words, stride = frame.words, block.count + -block.count % GROUP_SIZE
        words[Word.START], words[Word.COUNT] = block.start, block.count
        for (name, dtype), word in self._layout.parameters.items():
            frame.views[dtype][word] = block.arguments[name]
        for table in self._named:
            values = _padded(table_values(table, block.arguments))
            frame.set_table(self._layout.tables[table], values)
        if self._layout.reads_given:
            if block.given is None or not block.given.size:
                raise ValueError("the program reads a matrix, but the block gives none")
            frame.set_given(block.given, stride)
        columns = np.empty((len(self._program.columns), stride)) if block.keep else None
        frame.set_columns(columns)
        return None if columns is None else columns[:, : block.count]

    def _output(self, frame: _Frame, block: Block, columns: np.ndarray | None) -> Output:
        at, totals, sizes = self._totals, frame.totals, (bins.size for bins in self._program.bins)
        maxima = totals[at.maxima : at.maxima + len(self._program.maxima) * GROUP_SIZE]
        undefined = frame.words[Word.UNDEFINED]
        with np.errstate(all="ignore"):
            sums = np.add.reduce(totals[at.sums : at.maxima].reshape(-1, self._lanes), axis=1)
        return Output(
            columns,
            sums,
            maxima.reshape(-1, GROUP_SIZE).copy(),
            [
                totals[k : k + 4 * n].reshape(n, 4).copy()
                for k, n in zip(at.bins, sizes, strict=True)
            ],
            float(frame.views["float64"][Word.WORK]) + self._cost * block.count,
            None if undefined == _ALL_ONES else block.start + undefined,
        )


class _Frame:
    """One thread's frame, and the arrays that it points to."""

    def __init__(self, layout: Layout, lanes: int, totals: int, columns: int) -> None:
        memory = _aligned(layout.size)
        self.address: int = memory.ctypes.data
        self.words = memory.data.cast("B").cast("Q")
        self.views = {"float64": memory, "uint64": memory.view(np.uint64)}
        self.views |= {"uint32": memory.view(np.uint32)[::2], "bool": memory.view(bool)[::8]}
        self.totals = _aligned(totals)
        self._layout, self._lanes = layout, lanes
        self._pointed: dict[int, np.ndarray] = {}
        self._point(Word.TOTALS, self.totals)
        self._discard = _aligned(columns * lanes).ctypes
        for store in layout.stores:
            self._allocate(store, store.length)

    def set_table(self, word: int, padded: np.ndarray) -> None:
        self._point(word, padded[GROUP_SIZE:])
        self.words[word + 1] = len(padded) - 2 * GROUP_SIZE - 1

    def set_given(self, given: np.ndarray, stride: int) -> None:
        if given.shape[1] < stride:
            given = np.pad(given, ((0, 0), (0, stride - given.shape[1])), "edge")
        self._point(Word.GIVEN, np.ascontiguousarray(given, np.float64))
        self.words[Word.GIVEN_STRIDE] = given.shape[1]
        self.words[Word.GIVEN_LAST_ROW] = len(given) - 1

    def set_columns(self, columns: np.ndarray | None) -> None:
        words = self.words
        words[Word.KEEP] = 0 if columns is None else _ALL_ONES
        words[Word.COLUMNS] = (self._discard if columns is None else columns.ctypes).data
        words[Word.COLUMN_STRIDE] = self._lanes if columns is None else columns.shape[1]

    def enlarge(self, store: Store) -> None:
        length = self.words[store.word] + 1
        self._allocate(store, max(length + 1, min(4 * length, length + self._room(store))))

    def _room(self, store: Store) -> int:
        """How many more positions `store` may have."""
        used = sum((self.words[s.word] + 1) * len(s.pointers) for s in self._layout.stores)
        return (limits.ARRAY_LIMIT - used) // len(store.pointers)

    def _allocate(self, store: Store, length: int) -> None:
        if length - 1 - self.words[store.word] > self._room(store):
            raise limits.too_large(store.span)
        for word in store.pointers:
            self._point(word, _aligned(length * self._lanes))
        self.words[store.word] = length - 1

    def _point(self, word: int, array: np.ndarray) -> None:
        self._pointed[word], self.words[word] = array, array.ctypes.data


def _aligned(size: int) -> np.ndarray:
    """Zeros that start a cache line, and share none with another thread's."""
    memory = np.zeros(size + 16)
    return memory[-memory.ctypes.data % 64 // 8 :][:size]


def _padded(values: np.ndarray) -> np.ndarray:
    """The table between two runs of its last entry, which is what an index outside it reads."""
    padded = np.full(len(values) + 2 * GROUP_SIZE, values[-1])
    padded[GROUP_SIZE:-GROUP_SIZE] = values
    return padded
