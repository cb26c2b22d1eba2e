"""Families, laws, truncation and inversion.

`law` is the interface, and `univariate` binds a declared family to its arguments. Behind a
univariate law stands a `Distribution`: `declared` completes a family's `formulas`, and `placed`,
`listed`, `mixture` and `truncation` build on others. `families` holds the built-in declarations.
"""

from ppl.distributions.arguments import (
    COUNT,
    FINITE,
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    WHOLE,
    Check,
)
from ppl.distributions.density import density_law
from ppl.distributions.external import scipy_family
from ppl.distributions.families import FAMILIES
from ppl.distributions.formulas import Formulas, exponential
from ppl.distributions.law import Family, Law
from ppl.distributions.placed import placed
from ppl.distributions.univariate import family

__all__ = [
    "COUNT",
    "FAMILIES",
    "FINITE",
    "NON_NEGATIVE",
    "POSITIVE",
    "PROBABILITY",
    "WHOLE",
    "Check",
    "Family",
    "Formulas",
    "Law",
    "density_law",
    "exponential",
    "family",
    "placed",
    "scipy_family",
]
