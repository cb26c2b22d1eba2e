"""`scipy.NAME`: the univariate distributions of scipy.stats, with SciPy's own parameters."""

from __future__ import annotations

import functools
import inspect
import warnings
from typing import Any

import numpy as np

from ppl.distributions.arguments import NON_NEGATIVE, WHOLE, Check, require
from ppl.distributions.declared import declare
from ppl.distributions.distribution import Distribution
from ppl.distributions.formulas import Formulas
from ppl.distributions.law import show
from ppl.distributions.placed import placed
from ppl.distributions.univariate import Univariate
from ppl.errors import ModelError, did_you_mean
from ppl.graph.node import Value, opaque
from ppl.graph.point import Point

_DEFINED = Check(lambda x: x == x, "a number")


@functools.cache
def _catalogue() -> dict[str, Any]:
    """Only these objects are ever looked up by a name from a model."""
    import scipy.stats

    kinds = scipy.stats.rv_continuous, scipy.stats.rv_discrete
    return {name: value for name, value in vars(scipy.stats).items() if isinstance(value, kinds)}


@functools.cache
def scipy_family(name: str) -> Univariate:
    if name not in _catalogue() and (name := name.lower()) not in _catalogue():
        raise ModelError(
            f"scipy.stats has no univariate distribution `{name}`",
            hint=did_you_mean(name, _catalogue()),
        )
    source = _catalogue()[name]
    shapes = source.shapes.replace(",", " ").split() if source.shapes else []
    whole = hasattr(source, "logpmf")
    base = _Counts if whole else _Density
    kind = type(name, (base,), {"source": name, "fields": (*shapes, "loc")[: len(shapes) + whole]})

    def make(loc: Value, scale: Value = 1.0, **given: Value) -> Distribution:
        formulas = kind(*given.values(), loc)
        if shapes:
            valid = ~np.isnan(formulas.support[0])
            shown = ", ".join(f"{shape}={show(value)}" for shape, value in given.items())
            message = f"SciPy does not allow {name}({shown})"
            setattr(formulas, shapes[0], require(given[shapes[0]], valid, message))
        return declare(formulas) if whole else placed(formulas, loc, scale)

    defaults = {"loc": 0.0} if whole else {"loc": 0.0, "scale": 1.0}
    make.__name__ = f"scipy.{name}"
    make.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(
                p, inspect.Parameter.KEYWORD_ONLY, default=defaults.get(p, inspect.Parameter.empty)
            )
            for p in (*shapes, *defaults)
        ]
    )
    checks = {**dict.fromkeys(shapes, _DEFINED), "scale": NON_NEGATIVE}
    return Univariate(make, checks | ({"loc": WHOLE} if whole else {}))


def _call(name: str, method: str, *args: Any) -> Any:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        source = _catalogue()[name]
        if method == "quantile":
            u, v, *shapes = np.broadcast_arrays(*args)
            x, lower = np.empty(u.shape), u <= v
            x[lower] = source.ppf(u[lower], *(shape[lower] for shape in shapes))
            x[~lower] = source.isf(v[~lower], *(shape[~lower] for shape in shapes))
            return x
        if method in ("low", "high"):
            return np.asarray(source.support(*args)[method == "high"], float)[()]
        return getattr(source, method)(*args)


@functools.cache
def _method(name: str, method: str) -> Any:
    """One object per method, so that equal calls are one node."""
    return functools.partial(_call, name, method)


class _Density(Formulas):
    source = ""

    def _scipy(self, method: str, *args: Value) -> Value:
        return opaque(_method(self.source, method), *args, *vars(self).values())

    @property
    def support(self) -> tuple[Value, Value]:
        return self._scipy("low"), self._scipy("high")

    def logpdf(self, x: Value) -> Value:
        return self._scipy("logpmf" if self.whole else "logpdf", x)

    def cdf(self, x: Value) -> Value:
        return self._scipy("cdf", x)

    def sf(self, x: Value) -> Value:
        return self._scipy("sf", x)

    def quantile(self, point: Point) -> Value:
        return self._scipy("quantile", point.u, point.v)


class _Counts(_Density):
    whole = True
