"""Latin hypercubes (McKay, Beckman and Conover 1979): one uniform in each of n equal strata.

Each block is a hypercube of its own. A keyed permutation gives a sample its stratum, so nothing is
shuffled or stored.
"""

import numpy as np

from ppl.plugin import (
    SAMPLE,
    Address,
    Decline,
    Guarantee,
    Method,
    Options,
    Point,
    Problem,
    Value,
    astype,
    independent,
    mix,
    parameter,
    view,
)

_ROUNDS = 4


def ppl_method(problem: Problem, options: Options | None) -> Method | Decline:
    if options is None:
        return Decline("runs only when named, since Sobol points stratify at least as well")
    if options.given:
        return Decline("it takes no arguments")
    return Method(prefers=Guarantee.INVERSION, points=_stratified, unit="replicate")


def _stratified(address: Address) -> Point:
    if address.retried:
        return independent(address)
    key = mix(address.key + (parameter("replicate", "uint64") << 8)) + parameter("start", "uint64")
    for index in address.indices:
        key = mix(key) + astype(index, "uint64")
    width = (view(parameter("count"), "uint64") >> 52) - 1023
    stratum = astype(_permuted(astype(SAMPLE, "uint32"), astype(width, "uint32"), key), "uint64")
    return Point.from_bits(stratum << 32 << 32 - width | address.bits() >> width)


def _permuted(x: Value, width: Value, key: Value) -> Value:
    """A bijection on numbers of `width` bits. The last sum makes each output equally likely."""
    mask = np.left_shift(1, width) - 1
    for _ in range(_ROUNDS):
        key = mix(key + 1)
        x = (x + astype(key, "uint32")) * (astype(key >> 32, "uint32") | 1) & mask
        x ^= x >> (width >> 1) + 1
    return x + astype(mix(key + 1), "uint32") & mask
