"""Vector versions of the hot functions, as formulas over nodes. docs/kernel.md has their errors."""

from __future__ import annotations

from collections.abc import Callable

from ppl.backend.functions import elementary, powers, special
from ppl.graph.node import Value

FORMULAS: dict[str, Callable[..., Value]] = {
    "exp": elementary.exp,
    "expm1": elementary.expm1,
    "log": elementary.log,
    "log1p": elementary.log1p,
    "log2": elementary.log2,
    "log10": elementary.log10,
    "sin": elementary.sin,
    "cos": elementary.cos,
    "tan": elementary.tan,
    "arcsin": elementary.arcsin,
    "arccos": elementary.arccos,
    "arctan": elementary.arctan,
    "arctan2": elementary.arctan2,
    "sinh": elementary.sinh,
    "cosh": elementary.cosh,
    "tanh": elementary.tanh,
    "power": powers.power,
    "modest_power": powers.modest_power,
    "remainder": powers.remainder,
    "erf": special.erf,
    "erfc": special.erfc,
    "erfcx": special.erfcx,
    "ndtr": special.ndtr,
    "ndtri": special.ndtri,
    "ndtri_tail": special.ndtri_tail,
    "gammaln": special.gammaln,
}

ON_ARRAYS = {name: FORMULAS[name] for name in ("ndtr", "ndtri")}
"""The formulas that also take arrays, and so save importing SciPy."""
