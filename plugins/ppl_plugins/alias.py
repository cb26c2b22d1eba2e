"""Any table of outcomes in one look-up: Walker's alias method (1977).

Each of n equal columns, a power of two, holds at most two outcomes. The columns are filled in one
sweep over prefix sums, as in Hübschle-Schneider and Sanders (2019), in time linear in n.
"""

from __future__ import annotations

import numpy as np

from ppl.plugin import Context, Decline, Guarantee, Law, Offer, Steps, Value


def ppl_sampler(law: Law) -> Offer | Decline:
    table = law.outcomes or law.cases
    if table is None:
        return Decline("needs a constant table of outcomes, or a few to choose among")

    def draw(context: Context) -> Value:
        point = context.uniform()
        return law.completed(look_up(point.bits, *table), point)

    return Offer(draw, 45, Guarantee.ONE_UNIFORM | Guarantee.FIXED_UNIFORMS)


def look_up(bits: Value, values: np.ndarray, probabilities: np.ndarray, row: Value = 0) -> Value:
    rows = np.atleast_2d(probabilities)
    possible = rows.max(axis=0) > 2.0**-64
    padding = 0, max(1 << int(possible.sum() - 1).bit_length(), 2) - possible.sum()
    values = np.pad(values[possible], padding, "edge")
    rows = np.pad(rows[:, possible], ((0, 0), padding))
    share, alias = map(np.array, zip(*map(columns, rows), strict=True))
    return Steps(share, values, values[alias])(bits, row)


def columns(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of each column that its own outcome keeps, and the outcome that has the rest."""
    n = len(probabilities)
    # Whole numbers make the prefix sums exact, so no error gathers on the last outcome.
    full = 2**62 // n
    mass = np.rint(probabilities / probabilities.sum() * (full * n)).astype(np.int64)
    mass[mass.argmax()] += full * n - mass.sum()
    light, heavy = np.flatnonzero(mass < full), np.flatnonzero(mass >= full)
    needed = np.cumsum(np.append(0, full - mass[light]))
    spare = np.cumsum(mass[heavy] - full)

    # A heavy outcome tops up light columns until it is light itself; the next one tops it up.
    alias = np.arange(n)
    alias[light] = heavy[np.searchsorted(spare, needed[:-1])]
    alias[heavy[:-1]] = heavy[1:]
    last = np.minimum(np.searchsorted(needed, spare, side="right"), len(light))
    mass[heavy] = full - (needed[last] - spare)
    return mass / full, alias
