"""Kernels against the evaluator, on graphs of operations that both must compute exactly.

Set PPL_FUZZ to the number of graphs for a longer run.
"""

import os
import pickle
import random

import numpy as np
import pytest

from ppl import backend
from ppl.backend import Bins, Block, Program
from ppl.backend.facts import Analysis
from ppl.backend.schedule import expand
from ppl.backend.simplify import simplified
from ppl.errors import Source, Span
from ppl.graph import lanes, logic, lookups, loops
from ppl.graph.node import Table, apply, as_node, astype, const, opaque, special, view
from ppl.graph.ops import F64, U32, U64
from ppl.graph.point import Point
from ppl.graph.walk import order

SPAN = Span(Source("", ""), 0, 0)
GRAPHS = int(os.environ.get("PPL_FUZZ", "12"))
NUMBERS = [0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -7.25, 1e300, 5e-324, np.inf, -np.inf, np.nan]
UNARY = [np.negative, abs, np.floor, np.ceil, np.trunc, np.rint, np.sign, logic.negation]
UNARY += [lambda x: np.sqrt(abs(x)), special.dawsn, lambda x: x < 1]
BINARY = [np.add, np.subtract, np.multiply, np.minimum, np.maximum, np.remainder]
BINARY += [logic.lt, logic.eq, logic.both, logic.either, lambda a, b: a / (1 + abs(b))]


class Grower:
    """Grows a graph from a pool of the values that are in scope."""

    def __init__(self, seed):
        self.random, self.python = random.Random(seed), seed % 4 == 3
        self.table = Table(np.arange(self.random.randint(1, 40)) * 1.5)
        self.words = Table(np.arange(self.random.randint(1, 70), dtype=np.uint32) * 77777777)
        rng = np.random.default_rng(seed)
        self.steps = lookups.Steps(
            rng.choice([0, 0.3, 0.9, 1], (3, 8)), *rng.integers(0, 30, (2, 3, 8)) / 1.0
        )
        self.choice = lookups.Choice(rng.integers(0, 30, 11) / 1.0)
        self.stairs = lookups.Stairs(np.arange(41.0), np.sort(rng.random((3, 40)) ** 9))
        self.spline = lookups.Spline(rng.random((8 * lookups.OCTAVES, 4)) * [1, 0, 0, 0], (0, 1))
        self.rows = [lookups.Polynomials(rng.integers(-3, 4, (6, n)) * 1.0) for n in (4, 8)]

    def grow(self, pool, size, passes=()):
        pool = list(pool)
        kinds = [self.unary, self.binary, self.binary, self.branch, self.draw, self.take]
        kinds += (
            [self.bits, self.packed, self.look_up]
            + [self.loop] * (len(passes) < 2)
            + [self.call] * self.python
        )
        for _ in range(size):
            pool += [astype(as_node(x), F64) for x in self.random.choice(kinds)(pool, passes)]
        return pool

    def pick(self, pool):
        if self.random.random() < 0.1:
            return const(self.random.choice(NUMBERS))
        return self.random.choice(pool[-6:] if self.random.random() < 0.5 else pool)

    def whole(self, pool, top):
        x = self.pick(pool)
        return np.where(abs(x) < top, np.floor(abs(x)), 1.0)

    def unary(self, pool, passes):
        return [self.random.choice(UNARY)(self.pick(pool))]

    def binary(self, pool, passes):
        return [self.random.choice(BINARY)(self.pick(pool), self.pick(pool))]

    def branch(self, pool, passes):
        sides = [
            self.grow(pool, 2, (*passes, const(0), const(0))[: max(len(passes), 2)]) for _ in "ab"
        ]
        return [logic.branch(self.pick(pool), sides[0][-1], sides[1][-1])]

    def random_bits(self, pool, passes):
        indices = [*passes, *(self.whole(pool, 9) for _ in range(self.random.choice([0, 0, 1, 2])))]
        key = lanes.parameter("seed", U64) + self.random.randint(0, 3)
        sharing = ("paired", "passes", "passes", "samples", "samples")[
            int(5 * self.random.random())
        ]
        return lanes.random_bits(key, indices, sharing)

    def draw(self, pool, passes):
        return [8 * Point.from_bits(self.random_bits(pool, passes)).u - 2]

    def look_up(self, pool, passes):
        bits = self.random_bits(pool, passes)
        other = astype(self.whole(pool, 8), U64) << 61
        bits = self.random.choice([bits, bits, bits ^ other, lanes.mix(lanes.SAMPLE), other])
        bits = self.random.choice([bits, Point.from_bits(bits).bits])
        drawn = [self.steps(bits, self.whole(pool, 9)), self.spline(bits), self.choice(bits)]
        drawn.append(self.stairs(bits, self.whole(pool, 9)))
        row, x = (self.whole([pool[-1], *passes, 6 * drawn[0], 6 * drawn[1]], 6) for _ in "ab")
        return [self.random.choice(drawn), self.random.choice(self.rows)(row, x)]

    def take(self, pool, passes):
        index = astype(self.whole(pool, 60), self.random.choice([U32, U64])) - 2
        row = [self.table[index + k] for k in self.random.sample(range(18), 3)]
        others = [self.table[self.pick(pool)], lanes.given(self.pick(pool)), self.words[index]]
        return [*row, *others, lanes.take_lanes(self.words, index)]

    def bits(self, pool, passes):
        x = view(np.where(abs(x := self.pick(pool)) > 0, x, 1.0), U64)
        by = astype(self.whole(pool, 99) * 9, U64)
        mixed = np.minimum(lanes.mix(x), ~x << by) ^ x >> by ^ lanes.GROUP ^ lanes.SAMPLE
        halves = apply("join", astype(mixed, U32), astype(x >> 40, U32))
        return [astype(mixed, U32) >> 27, halves >> 20 & 0xFFFFFF]

    def packed(self, pool, passes):
        size = self.random.randint(1, 9)
        array = loops.pack([self.pick(pool) for _ in range(size)])
        return self.read(array, as_node(size), pool)

    def read(self, array, length, pool):
        position = self.whole(pool, 5)
        ordered = loops.load(loops.sort(array, length), position)
        return [np.where(position < length, x, 0.0) for x in (loops.load(array, position), ordered)]

    def call(self, pool, passes):
        return [opaque(np.subtract, self.pick(pool), self.pick(pool))]

    def loop(self, pool, passes):
        loop = loops.Loop(
            self.random.choice(
                [3.0, np.minimum(3 * (x := self.pick(pool)), 19.0), np.where(x > 1, 2.0, 0.0), 11.0]
            ),
            self.random.choice([None, SPAN, SPAN]),
        )
        a, b, length, array = (
            loop.carry(self.pick(pool)),
            loop.carry(0.0),
            loop.carry(0.0),
            loop.record(),
        )
        earlier = np.where(loop.counter > 0, loops.load(array, np.floor(loop.counter / 2)), 0.0)
        earlier = self.random.choice([earlier, length])
        inside = self.grow([*pool, loop.counter, earlier, a, b], 4, (*passes, loop.counter))
        for state in a, b, array:
            loop.advance(state, self.pick(inside))
        loop.advance(length, length + 1)
        if self.random.random() < 0.4:
            loop.stop_when(logic.lt(self.pick(inside), self.pick(inside)))
        if self.random.random() < 0.5:
            return [loop.final(a), loop.final(b)]
        return [
            loop.final(a),
            loop.final(b),
            *self.read(loop.final(array), *loop.finals([length]), pool),
        ]


class Bounded(Grower):
    """Starts from values of known range, and has functions that can leave their domains."""

    def unary(self, pool, passes):
        more = [np.exp, np.log, np.sqrt, np.log1p, np.sin, np.tanh, np.square, special.ndtr]
        return [self.random.choice([*UNARY, *more, np.floor, np.ceil])(self.pick(pool))]

    def binary(self, pool, passes):
        more = [np.divide, lambda a, b: np.power(abs(a), b), logic.le, lambda a, b: b * b - a]
        x, y = self.pick(pool), self.pick(pool)
        # Sums lose the sign of a zero, which simplifying does not keep.
        return [self.random.choice([*BINARY, *more])(x, np.where(y == 0, 0.0, y))]

    def take(self, pool, passes):
        drawn = self.steps(self.random_bits(pool, passes), self.whole(pool, 3))
        return [self.table[self.pick(pool)], self.table[drawn]]

    bits = packed = binary


def test_simplifying_keeps_every_value_and_proves_nothing_false():
    before = after = 0
    for seed in range(0, 60 * GRAPHS, 4):
        grower = Bounded(seed)
        (x,) = grower.draw([const(1.0)], ())
        roots = expand(grower.grow([x, np.floor(x), x * 1e308], 10))
        simpler, facts = simplified(roots), Analysis(roots).facts
        got, expected = (backend.evaluate(r, {"seed": seed}, 64) for r in (simpler, roots))
        np.testing.assert_allclose(got, expected, 1e-11, 1e-300, err_msg=f"graph {seed}")
        for root, values in zip(roots, got, strict=True):
            low, high, defined, whole = facts[root.id]
            known = values[~np.isnan(values)]
            assert np.all((low <= known) & (known <= high)), f"graph {seed}"
            assert not defined or len(known) == len(values), f"graph {seed}"
            assert not whole or np.all(known == np.floor(known)), f"graph {seed}"
        before, after = before + len(order(roots)), after + len(order(simpler))
    assert after < 0.95 * before


def wide_target():
    from ppl.backend.native import jit

    # We choose the shape by the first feature, and LLVM obeys the last.
    return jit.Target(jit.llvm.get_process_triple(), "haswell", "+aes,+avx512f,-avx512f")


def random_job(seed):
    grower = Grower(seed)
    pool = grower.grow([lanes.given(0), lanes.given(1), lanes.parameter("p")], 9)
    bounded = [np.where(abs(x) < 1e6, x, 1.0) for x in pool[-3:]]
    bins = Bins(pool[-1], abs(bounded[0]), bounded[1], 5)
    program = Program(tuple(pool[3:]), tuple(bounded), tuple(pool[-2:]), (bins,))
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 400))
    given = np.array([rng.normal(2, 3, count), rng.choice(NUMBERS, count), rng.random(count)])
    start = 32 * int(rng.choice([0, 1, 511, 2**35 + 1]))
    return program, Block(start, count, {"seed": seed, "p": 2.5}, given, keep=True)


@pytest.mark.parametrize(
    ("cpu", "large", "first", "wide"),
    [
        ("host", 10**6, 0, False),
        ("host", 20, 10**5, False),
        ("haswell", 200, 10**6, False),
        ("x86-64", 200, 10**7, False),
        ("haswell", 100, 10**8, True),
    ],
    ids=["whole", "in pieces", "haswell", "x86-64", "32 lanes"],
)
def test_kernel_agrees_with_evaluator(use, monkeypatch, cpu, large, first, wide):
    use(cpu)
    monkeypatch.setattr("ppl.backend.native.pieces.LARGE", large)
    monkeypatch.setattr("ppl.backend.native.pieces._WORTH_DEFERRING", large)
    monkeypatch.setattr("ppl.backend.native.pieces._LONGEST", large // 2)
    monkeypatch.setattr("ppl.backend.native.idling._idles", lambda loop: True)
    if wide:  # The shape of AVX-512 code, which any processor can run, if slowly.
        monkeypatch.setattr("ppl.backend.native.jit.current_target", wide_target)
    for seed in range(first, first + GRAPHS):
        program, block = random_job(seed)
        use(cpu)
        got = backend.load(program).run(block)
        use("numpy")
        expected = backend.load(pickle.loads(pickle.dumps(program))).run(block)
        np.testing.assert_array_equal(got.columns, expected.columns, f"graph {seed}")
        np.testing.assert_array_equal(got.maxima, expected.maxima, f"graph {seed}")
        np.testing.assert_allclose(got.sums, expected.sums, 1e-12, 1e-7)
        np.testing.assert_allclose(got.bins[0], expected.bins[0], 1e-9, 1e-7)
        as_written = backend.interpret(program).run(block)
        np.testing.assert_array_equal(got.columns, as_written.columns, f"graph {seed}")
        assert got.work == expected.work, f"graph {seed}"


@pytest.mark.parametrize(
    ("triple", "cpu", "features"),
    [
        ("x86_64-unknown-linux-gnu", "skylake-avx512", "+avx512f,+aes"),
        ("x86_64-unknown-linux-gnu", "icelake-server", "+avx512f,+aes,+vaes"),
        ("x86_64-unknown-linux-gnu", "znver4", "+avx512f,+aes,+vaes"),
        ("x86_64-pc-windows-msvc", "haswell", "+avx2,+aes"),
        ("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon,+aes"),
        ("aarch64-unknown-linux-gnu", "generic", "+neon"),
        ("arm64-apple-darwin", "apple-m1", "+neon"),
    ],
)
def test_compiles_for_other_targets(use, triple, cpu, features):
    use("host")
    from ppl.backend.functions import FORMULAS
    from ppl.backend.native import ir, jit, library, source

    target, units = jit.Target(triple, cpu, features), {}
    routines = [
        *FORMULAS,
        "random_bits-once",
        "random_bits-ahead",
        "bits_by_lane-paired",
        "bits_by_lane-passes",
        "bits_by_pass",
        "moved_random_bits-ahead",
        "by_rank",
        "survivors",
        "pack",
        "scatter",
        "steps",
        "stairs",
        "choice",
        "spline-44",
    ]
    for seed in 0, 1, 2:
        program = random_job(seed)[0]
        kernel = source.kernel_source(program.with_roots(expand(program.roots)), target).unit
        units[f"kernel{seed}"] = kernel
        routines += kernel.callees
    for name in routines:
        if ir.symbol(name) not in units and not name.startswith("scipy"):
            units[ir.symbol(name)] = library.source(name, target)
            routines += units[ir.symbol(name)].callees
    code = jit.object_code(ir.module(units), target)
    assert all(name.encode() in code for name in units)
