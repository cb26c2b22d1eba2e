"""Drawing in NumPy, in place."""

import numpy as np

from benchmarks.peers import tables
from benchmarks.peers.blocks import threaded


def uniform(rng, x, low, high):
    rng.random(out=x)
    x *= high - low
    x += low
    return x


def add_triangular(rng, total, low, mode, high, u, spare):
    """Adds the excess over `low`. `u` is room for two rows of uniforms."""
    rng.random(out=u)
    total += np.multiply(np.minimum(*u, out=spare), high - mode, out=spare)
    total += np.multiply(np.maximum(*u, out=spare), mode - low, out=spare)


def outcomes(rng, n, cut, pairs):
    """Allocates, and returns a function that draws a block from an alias table."""
    v, y, row, moved = np.empty(n), np.empty(n), np.empty(n, np.intp), np.empty(n, bool)

    def draw():
        np.multiply(rng.random(out=v), len(cut), out=v)
        row[:] = v
        np.greater_equal(v, cut.take(row, out=y, mode="wrap"), out=moved)
        np.add(np.add(row, row, out=row), moved, out=row)
        return pairs.take(row, out=y, mode="wrap")

    return draw


def marginal(columns, t, value, spare, piece):
    """From normal scores `t`, which are overwritten, into `value`."""
    t += tables.REACH
    t *= tables.PIECES / (2 * tables.REACH)
    piece[:] = np.floor(t, out=spare)
    t -= spare
    columns[0].take(piece, out=value, mode="clip")
    for coefficients in columns[1:]:
        value *= t
        value += coefficients.take(piece, out=spare, mode="clip")
    return value


def contenders(prepare, blocks):
    return {f"blocks of {block}": threaded(prepare, block) for block in blocks}
