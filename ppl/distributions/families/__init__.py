"""The built-in families. They are declared as a plugin would declare them."""

from ppl.distributions.families import bounded, closed, counts, derived, gamma, normal
from ppl.distributions.univariate import Univariate

FAMILIES = {
    value.name: value
    for module in (closed, bounded, normal, gamma, counts, derived)
    for value in vars(module).values()
    if isinstance(value, Univariate)
}
