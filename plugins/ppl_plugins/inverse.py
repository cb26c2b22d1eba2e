"""Any univariate law by inversion: the least x whose cdf reaches one uniform.

The law supplies its quantile as a closed form, a table, or a search in each sample, and says what
that costs. Truncation and atoms need nothing more, and the draw is monotone in the uniform.
"""

from __future__ import annotations

from ppl.plugin import Decline, Guarantee, Law, Offer

UNIFORM_COST = 15


def ppl_sampler(law: Law) -> Offer | Decline:
    if law.size is not None:
        return Decline("needs a univariate law")
    cost = UNIFORM_COST + law.quantile_cost
    return Offer(lambda context: law.quantile(context.uniform()), cost, Guarantee.INVERSION)
