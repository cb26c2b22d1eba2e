"""Random bits: the published generator, at the documented address, on every kind of processor."""

import numpy as np
import pytest

from ppl.backend import ars
from ppl.graph import lanes
from ppl.graph.loops import Loop
from ppl.graph.node import const, view
from ppl.graph.ops import F64, U32, U64
from ppl.graph.point import Point

SEED = lanes.parameter("seed", U64)

# Counter, key and output as 32-bit words, for ten rounds, from kat_vectors of Random123.
KNOWN_ANSWERS = [
    ([0] * 4, [0] * 4, [0x8D73EE19, 0x506401EF, 0x13C2DBE4, 0x0CBE9C0D]),
    (
        [0xFFFFFFFF] * 4,
        [0xFFFFFFFF] * 2 + [0] * 2,
        [0xBB3743B1, 0x9F635551, 0xECBC87FC, 0xA19478A9],
    ),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xA4093822, 0x299F31D0, 0x082EFA98, 0xEC4E6C89],
        [0xA516E7D6, 0x8357AD74, 0x5B59B3EC, 0x8763FFF3],
    ),
]


def halves(words):
    return np.array(words, np.uint32).view(np.uint64)[:, None]


@pytest.mark.parametrize(("counter", "key", "output"), KNOWN_ANSWERS)
def test_known_answers(counter, key, output):
    np.testing.assert_array_equal(ars.encrypt(halves(counter), halves(key), 10), halves(output))


@pytest.mark.parametrize("where", ["numpy", "host", "haswell", "x86-64"])
@pytest.mark.parametrize("sharing", ["samples", "paired"])
@pytest.mark.parametrize("varying", [False, True])
def test_bits_are_those_of_their_address(use, columns, where, sharing, varying):
    use(where)
    seed, (i, j, k), start = 0xFEDCBA9876543210, (0xFFFFFFF1, 0x80000002, 0xABCDEF), 2**33 - 96
    key = SEED + (lanes.SAMPLE >> 60) if varying else SEED
    bits = lanes.random_bits(key, [const(word, U32) for word in (i, j, k)], sharing)
    (row,) = columns(view(bits, F64), start=start, count=300, seed=seed)
    expected = []
    for sample in range(start, start + 300):
        eight, place = divmod(sample - sample % 2 * (sharing == "paired"), 8)
        output, n = divmod([0, 1, 4, 5, 2, 3, 6, 7].index(place), 4)
        counter = np.array([[2 * eight + output | k << 40], [i | j << 32]], np.uint64)
        w = ars.encrypt(counter, np.full((2, 1), seed, np.uint64), 7).ravel().view(np.uint32)
        expected.append(int(w[n]) << 32 | int(w[n - 3] ^ w[n - 2]))
    assert row.view(np.uint64).tolist() == expected


@pytest.mark.parametrize("where", ["numpy", "host", "haswell", "x86-64"])
@pytest.mark.parametrize("i", [6, 0xFFFFFFF1])
@pytest.mark.parametrize("varying", [False, True])
def test_two_passes_get_the_halves_of_an_output(use, columns, where, i, varying):
    use(where)
    seed, (j, k), start = 0xFEDCBA9876543210, (0x80000002, 0xABCDEF), 2**33 - 96
    key = SEED + (lanes.SAMPLE >> 60) if varying else SEED
    bits = lanes.random_bits(key, [const(word, U32) for word in (i, j, k)], "passes")
    (row,) = columns(view(bits, F64), start=start, count=300, seed=seed)
    counters = [[sample | k << 40, i // 2 | j << 32] for sample in range(start, start + 300)]
    outputs = ars.encrypt(np.array(counters, np.uint64).T, np.full((2, 1), seed, np.uint64), 7)
    np.testing.assert_array_equal(row.view(np.uint64), outputs[i % 2])


@pytest.mark.usefixtures("each_backend")
@pytest.mark.parametrize("sharing", ["samples", "passes"])
@pytest.mark.parametrize("position", [0, 1, 2, 3])
@pytest.mark.parametrize(("first", "stride"), [(0, 1), (3, 1), (0, 3), (20, -1)])
@pytest.mark.parametrize("open_ended", [False, True])
def test_bits_in_a_loop_are_those_of_their_address(
    columns, position, first, stride, open_ended, sharing
):
    def bits(index):
        indices = [index if k == position else 5 for k in range(4)]
        return Point.from_bits(lanes.random_bits(SEED, indices, sharing)).u

    loop = Loop(19)
    if open_ended:
        loop.stop_when(loop.counter > 30)
    looped = loop.reduce(0.0, lambda x: x + bits(stride * loop.counter + first))
    written = sum(bits(stride * k + first) for k in range(19))
    np.testing.assert_array_equal(*columns(looped, written, start=96, count=200, seed=0))
