"""Antithetic pairs: every other sample uses 1 - u (Hammersley and Morton 1956).

The pair's errors cancel where the quantity rises or falls with each uniform, so samplers should be
monotone. Errors are taken over pairs.
"""

from ppl.plugin import SAMPLE, Address, Decline, Guarantee, Method, Options, Point, Problem


def ppl_method(problem: Problem, options: Options | None) -> Method | Decline:
    if options is None:
        return Decline("runs only when named, since it can also double the variance")
    if options.given:
        return Decline("it takes no arguments")
    return Method(prefers=Guarantee.MONOTONE, points=_mirrored, unit="pair")


def _mirrored(address: Address) -> Point:
    """Flipping every bit turns u into exactly 1 - u."""
    return Point.from_bits(address.bits(paired=True) ^ 0 - (SAMPLE & 1))
