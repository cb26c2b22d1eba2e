"""How many samples each round takes, and the blocks that they are cut into."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ppl.estimation.questions.question import Reading
from ppl.graph.lanes import GROUP_SIZE
from ppl.graph.model import Query
from ppl.planner.methods import REPLICATES
from ppl.planner.problem import WORK_PER_SECOND

Sweep = list[tuple[int, int, int]]
"""The (replicate, start, count) of one block in each replicate."""

_FIRST_ROUND = 256 * REPLICATES
_STRIDE = GROUP_SIZE * REPLICATES
_MOST_SAMPLES = 2**32 * REPLICATES
_PATIENCE = 20
"""A written `within` is pursued for this many times the default budget."""

_TELLING, _LEAST_GAIN = 2**19, 1.3
"""A design's gain can take this many samples to show."""


def block_size(work: float) -> int:
    """A power of two of samples that takes a core some 10 ms."""
    return 1 << min(max(int(math.log2(WORK_PER_SECOND / 128 / work)), 5), 23)


@dataclass(frozen=True)
class Schedule:
    """`work` is one sample's, which takes `evaluations` of the model."""

    query: Query
    unit: str
    work: float
    evaluations: int

    @property
    def budget(self) -> int:
        return self._rounded(max(WORK_PER_SECOND / self.work, _STRIDE))

    @property
    def limit(self) -> int:
        query = self.query
        if query.samples is None:
            return self._rounded(self.budget * _PATIENCE) if query.within else self.budget
        n = max(math.ceil(query.samples / self.evaluations), 2)
        if self.unit == "replicate":
            return self._rounded(n, up=query.within is None)
        return min(max(n + n % 2, 4) if self.unit == "pair" else n, _MOST_SAMPLES)

    @property
    def first(self) -> int:
        return min(_FIRST_ROUND, self.limit)

    def next(self, n: int, readings: Sequence[Reading]) -> int:
        """The total that the next round should reach: `n` itself if the query is answered."""
        if self.query.fixed:
            # An estimate goes in steps, for its chart of convergence and to refine its bins.
            in_steps = self.query.kind == "estimate" and 16 * n <= self.limit
            return self._rounded(8 * n) if in_steps else self.limit
        wanted = max(self._wanted(n, reading) for reading in readings)
        if not self.query.within and not self.query.samples:
            wanted = max(wanted, min(self._least, 16 * n))
        return max(n, min(wanted, self.limit))

    def outlook(self, n: int, readings: Sequence[Reading]) -> int:
        """A guess at the final total, for a progress bar."""
        if self.query.fixed or not n:
            return self.limit
        shortfall = max(reading.shortfall for reading in readings)
        return int(min(self.limit, n * min(1e6, shortfall) ** 2))

    def is_futile(self, n: int, readings: Sequence[Reading]) -> bool:
        """Whether a design gains less than its points cost, with so far to go that it matters."""
        if not self.query.within or n < _TELLING:
            return False
        far = self.outlook(n, readings) > max(8 * n, WORK_PER_SECOND / 4 / self.work)
        return far and all((reading.gain or math.inf) < _LEAST_GAIN for reading in readings)

    @property
    def _least(self) -> int:
        """0.1% says little of a reliability near 1, or of a mass, so a blink is always spent."""
        share = 8 if self.query.kind == "describe" else 64
        return 1 << int(math.log2(self.budget / share))

    def _wanted(self, n: int, reading: Reading) -> int:
        if reading.verdict and reading.verdict.final:
            return n
        if reading.verdict:
            patient = self.query.samples or (
                self.query.within and reading.verdict.status == "no-hits"
            )
            return min(self._rounded(8 * n), self.limit if patient else self.budget)
        if reading.shortfall <= 1:
            return n
        if self.unit == "replicate" and (reading.gain or 0) > 8:
            # The design is paying, so its error falls about as 1/n, and most at a power of two.
            wanted = n * min(1.15 * reading.shortfall, 8)
            whole = 1 << math.ceil(math.log2(wanted))
            return self._rounded(wanted) if whole > 1.4 * wanted > 2**18 else whole
        # A far target is approached in steps, as the estimate of the error is itself noisy.
        growth = min(reading.shortfall, 8) ** 2
        return self._rounded(n * (max(growth, 1.1) if growth < 2 else min(growth / 1.5, 16)))

    def _rounded(self, n: float, up: bool = True) -> int:
        """Whole groups in each replicate; for a design, at most four powers of two in each."""
        each = n / REPLICATES
        step = float(GROUP_SIZE)
        if self.unit == "replicate":
            top = 2.0 ** math.floor(math.log2(max(each, 1)))
            step = max(top / 8, min(top, GROUP_SIZE))
        steps = math.ceil(each / step) if up else max(math.floor(each / step), 1)
        return min(int(steps * step) * REPLICATES, _MOST_SAMPLES)

    def sweeps(self, done: int, n: int) -> Iterator[Sweep]:
        """From `done` samples to `n`."""
        size = 2 if self.unit == "pair" else 1
        even, extra = divmod(n // size, REPLICATES)
        ends = [size * (even + (replicate < extra)) for replicate in range(REPLICATES)]
        start = done // REPLICATES
        while start < ends[0]:
            count = block_size(self.work)
            if self.unit == "replicate":
                count = min(count, start & -start or count, 1 << (ends[0] - start).bit_length() - 1)
            yield [(r, start, min(count, end - start)) for r, end in enumerate(ends) if end > start]
            start += count
