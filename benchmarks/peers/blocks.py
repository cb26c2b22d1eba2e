"""Running a NumPy peer: on all cores, in blocks that fit the cache, on the fastest generator."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from benchmarks.timing import CORES, Answer, timed

BLOCKS = (2**13, 2**15, 2**17)

pool = ThreadPoolExecutor(CORES)


def generator(seed):
    return np.random.Generator(np.random.SFC64(seed))


def threaded(prepare, block, threads=CORES):
    """`prepare(rng, block)` allocates, and returns a function that gives one block of outcomes."""
    draws = [prepare(generator(seed), block) for seed in range(threads)]

    def share(draw, blocks):
        total = squares = 0.0
        for _ in range(blocks):
            y = draw()
            total += y.sum()
            squares += y @ y
        return total, squares

    def run(n):
        blocks = -(-n // (block * threads))
        n = blocks * block * threads
        shares = [blocks] * threads
        return timed(lambda: Answer.of(*np.sum(list(pool.map(share, draws, shares)), 0), n), n)

    return run


def spread(prepare, block):
    """For UNU.RAN, which holds the GIL: one thread, credited with perfect scaling on all cores."""
    with warnings.catch_warnings(action="ignore"):  # its set-up tries densities at their ends
        alone = threaded(prepare, block, threads=1)

    def run(n):
        timing = alone(n)
        return replace(timing, seconds=timing.seconds / CORES)

    return run


def fill(arrays, draw, block=2**15):
    """Has `draw(rng, *pieces)` fill `arrays` piece by piece, on all cores."""

    def share(seed):
        rng, parts = generator(seed), [np.array_split(array, CORES)[seed] for array in arrays]
        for start in range(0, len(parts[0]), block):
            draw(rng, *(part[start : start + block] for part in parts))

    list(pool.map(share, range(CORES)))
