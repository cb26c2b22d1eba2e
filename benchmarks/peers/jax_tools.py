"""Drawing in JAX, and running a sampler: a jitted loop over blocks on each core, in float64.

`uniform(k)` is a block's k-th array of uniforms. They come from a hashed counter (SplitMix64),
which XLA fuses into the arithmetic, and which beats `jax.random` on a CPU.
"""

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.peers import tables
from benchmarks.peers.blocks import pool
from benchmarks.timing import CORES, Answer, timed

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_cpu_enable_async_dispatch", False)

_MOST_DRAWS = 512
U = np.uint64


def _uniforms(block_number, block):
    def uniform(k):
        start = (block_number * _MOST_DRAWS + k).astype(U) * U(block)
        z = (start + jnp.arange(block, dtype=U)) * U(0x9E3779B97F4A7C15)
        z = (z ^ z >> U(30)) * U(0xBF58476D1CE4E5B9)
        z = (z ^ z >> U(27)) * U(0x94D049BB133111EB)
        mantissa = (z ^ z >> U(31)) >> U(12) | U(0x3FF << 52 | 1)
        return jax.lax.bitcast_convert_type(mantissa, jnp.float64) - 1

    return uniform


def normal(u):
    return np.sqrt(2) * jax.lax.erf_inv(2 * u - 1)


def triangular(u, v, low, mode, high):
    return low + (high - mode) * jnp.minimum(u, v) + (mode - low) * jnp.maximum(u, v)


def stored(x):
    """XLA does not fuse across a branch. Without one, it computes `x` again for every look-up."""
    return jax.lax.cond(x[0] < 1e300, lambda x: x, jnp.negative, x)


def at(array, index):
    return jnp.asarray(array).at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)


def outcome(u, cut, pairs):
    v = u * len(cut)
    row = v.astype(jnp.int32)
    return at(pairs, 2 * row + (v >= at(cut, row)))


def marginal(pieces, z):
    t = (z + tables.REACH) * (tables.PIECES / (2 * tables.REACH))
    piece = t.astype(jnp.int32)
    t -= piece
    a, b, c, d = at(pieces, piece).T
    return ((a * t + b) * t + c) * t + d


def _jitted(sample, block):
    @jax.jit
    def sums(first, last):
        def add(number, so_far):
            y = sample(_uniforms(number, block))
            return so_far[0] + y, so_far[1] + y * y

        total, squares = jax.lax.fori_loop(first, last, add, (jnp.zeros(block),) * 2)
        return jnp.stack([total.sum(), squares.sum()])

    def run(n):
        each = -(-n // (block * CORES))
        n = each * block * CORES

        def share(thread):
            return np.asarray(sums(thread * each, (thread + 1) * each))

        return timed(lambda: Answer.of(*sum(pool.map(share, range(CORES))), n), n)

    return run


def contenders(sample):
    return {f"blocks of {block}": _jitted(sample, block) for block in (2**8, 2**13)}
