"""Loops whose lanes are packed as others finish give what the evaluator does, bit for bit."""

import numpy as np
import pytest

from ppl import backend
from ppl.backend import Block, Program
from ppl.distributions.numerics.control import iterate
from ppl.errors import ModelError, Source, Span
from ppl.graph import lanes
from ppl.graph.lookups import Steps
from ppl.graph.loops import Loop
from ppl.graph.node import Table, astype
from ppl.graph.ops import BOOL, F64, U32, U64
from ppl.graph.point import uniform

SPAN = Span(Source("", ""), 0, 0)
COUNTS = Table(np.array([0, -3, np.nan, 1e-300, 1, 2.5, 33, 35]))
STEPS = Steps(np.array([0.3, 0.8]), np.array([1.0, -2.0]), np.array([0.5, 3.0]))


def bits(key, *indices):
    return lanes.random_bits(
        lanes.parameter("seed", U64) + key, indices, "samples" if key % 2 else "passes"
    )


def draw(key, *indices):
    return uniform(bits(key, *indices))


def walk(start=0.0, band=3.0, limit=np.inf, step=lambda t: 2 * draw(0, t) - 1):
    loop = Loop(limit, SPAN)
    x, n = loop.carry(start), loop.carry(0.0)
    loop.advance(x, after := x + step(loop.counter))
    loop.advance(n, n + 1)
    loop.stop_when(abs(after) > band)
    return loop.finals([x, n])


def total(count, term=lambda t: STEPS(bits(1, t))):
    loop = Loop(count, SPAN)
    return loop.reduce(0.0, lambda so_far: so_far + term(loop.counter))


def of_every_type():
    flag, word = draw(2) < 0.5, astype(bits(3) >> 40, U32)
    loop = Loop(np.floor(-9 * np.log(draw(4))), SPAN)
    odd, mixed = loop.carry(flag, BOOL), loop.carry(word, U32)
    loop.advance(odd, odd ^ (draw(5, loop.counter) < 0.5) & flag)
    loop.advance(mixed, mixed + word & 0xFFFF ^ astype(lanes.SAMPLE, U32) & 0xFF)
    return [*(astype(x, F64) for x in loop.finals([odd, mixed])), np.where(flag, 1.0, 2.0)]


def one_after_another():
    before, by_group = draw(2), Table(np.arange(500.0))[lanes.GROUP]
    x, n = walk(before)
    return [total(n / 2, lambda t: x * draw(3, t)) + before + by_group, n]


def retried(t):
    def attempt(k, _):
        return [draw(6, t, k)], draw(7, t, k) < 0.6

    return iterate(attempt, [draw(8, t)], 500)[0] - 0.3


MODELS = {
    "until": walk,
    "with a limit": lambda: walk(limit=21.0),
    "random limit, band and start": lambda: walk(draw(1), 4 * draw(2), 60 * draw(3) - 5),
    "counts of all kinds": lambda: [total(COUNTS[np.floor(8 * draw(2))])],
    "heavy tail": lambda: [total(np.minimum(1 / draw(2), 900))],
    "few with any pass": lambda: [total(np.where(draw(2) < 0.01, 500.0, 0.0) * draw(3))],
    "every type": of_every_type,
    "one after another": one_after_another,
    "a sampler's loop within": lambda: walk(step=retried),
    "a sampler's loop alone": lambda: [retried(0.0)],
    "an index that varies": lambda: walk(step=lambda t: draw(0, t, np.floor(4 * draw(1))) - 0.4),
    "in pieces": lambda: walk(step=lambda t: sum(draw(k, t) - 0.5 for k in range(50))),
}


@pytest.mark.parametrize("cpu", ["host", "haswell", "x86-64"])
@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_the_evaluator(use, monkeypatch, cpu, name):
    use(cpu)
    from ppl.backend.native.waves import Wave

    waves, run = [], Wave.run
    monkeypatch.setattr(Wave, "run", lambda *args: waves.append(run(*args)))
    roots = tuple(MODELS[name]())
    programs = [Program(roots, roots, lasting=True) for _ in "ab"]
    kernel = backend.load(programs[0])
    assert waves
    use("numpy")
    for start, count in (0, 1), (64, 37), (2**33 + 96, 4096 + 1001):
        block = Block(start, count, {"seed": count}, keep=True)
        got, expected = kernel.run(block), backend.load(programs[1]).run(block)
        np.testing.assert_array_equal(got.columns, expected.columns)
        np.testing.assert_allclose(got.sums, expected.sums, 1e-12, 1e-9)
        assert got.work == expected.work


@pytest.mark.parametrize("x", [total(np.floor(50 + 9 * draw(2))), retried(0.0)])
def test_a_loop_with_little_to_gain_is_no_wave(use, monkeypatch, x):
    use("host")
    monkeypatch.delattr("ppl.backend.native.waves.Wave.run")
    assert backend.load(Program(sums=(x,))).run(Block(0, 99, {"seed": 1})).work


def test_an_endless_loop_is_found_without_running_every_sample_to_the_limit(use):
    use("host")
    with pytest.raises(ModelError, match="10,000,000"):
        backend.load(Program(sums=tuple(walk(band=np.inf)))).run(Block(0, 10**6, {"seed": 1}))
