"""`scipy.NAME`: the univariate distributions of scipy.stats, with SciPy's own parameters."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ppl.distributions.arguments import NON_NEGATIVE, WHOLE, Check, require
from ppl.distributions.declared import declare
from ppl.distributions.distribution import Distribution
from ppl.distributions.formulas import Formulas
from ppl.distributions.law import show
from ppl.distributions.numerics.control import traced
from ppl.distributions.numerics.counts import mass_beyond
from ppl.distributions.placed import placed
from ppl.distributions.univariate import Univariate
from ppl.errors import ModelError, did_you_mean
from ppl.graph.node import Value, opaque, special
from ppl.graph.point import Point

_DEFINED = Check(lambda x: x == x, "a number")
_CALLING = 4e3
_COSTS = {"cdf": (_CALLING, 2e5), "sf": (_CALLING, 2e5), "quantile": (4e4, 2e7)}
"""About what SciPy takes over one number, in additions: with a formula, and without."""

_SLOW = {"ksone", "kstwo", "levy_stable", "studentized_range"}


@functools.cache
def _catalogue() -> dict[str, Any]:
    """Only these objects are ever looked up by a name from a model."""
    import scipy.stats

    kinds = scipy.stats.rv_continuous, scipy.stats.rv_discrete
    found = {name: value for name, value in vars(scipy.stats).items() if isinstance(value, kinds)}
    # The density of vonmises repeats for ever, while its draws lie in one turn.
    return found | {"vonmises": found["vonmises_line"]}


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
    parts = {"source": name, "whole": whole, "fields": (*shapes, "loc")[: len(shapes) + whole]}
    kind: Any = type(name, (_Endless if _is_endless(source) else _Density,), parts)

    def make(loc: Value, scale: Value = 1.0, **given: Value) -> Distribution:
        formulas = kind(*given.values(), loc)
        if shapes:
            valid = ~np.isnan(formulas.support[0])
            shown = ", ".join(f"{shape}={show(value)}" for shape, value in given.items())
            message = f"SciPy does not allow {name}({shown})"
            setattr(formulas, shapes[0], require(given[shapes[0]], valid, message))
        if whole:
            return declare(formulas)
        if traced(*given.values()):
            return placed(formulas, loc, scale)
        return placed(_fixed(kind, *given.values()), loc, scale)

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


@functools.lru_cache(maxsize=256)
def _fixed(kind: type[_Density], *shapes: float) -> Distribution:
    return declare((_Sketched if kind.source in _SLOW else _Fixed)(kind(*shapes)))


def _is_endless(source: Any) -> bool:
    """Whether it is a count with a least value but no largest, and no formula for its quantiles."""
    formulas = (_has_own(source, method) for method in ("_get_support", "_ppf"))
    return hasattr(source, "pmf") and source.a > -np.inf and not any(formulas)


def _has_own(source: Any, method: str) -> bool:
    """Whether a family has a formula for it, in place of SciPy's method for all."""
    return sum(method in vars(kind) for kind in type(source).__mro__) > 1


def _call(name: str, method: str, *args: Any) -> Any:
    source = _catalogue()[name]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        if method in ("low", "high"):
            return np.asarray(source.support(*args)[method == "high"], float)[()]
        if method == "quantile":
            u, v, *shapes = np.broadcast_arrays(*args)
            x, lower = np.empty(u.shape), u <= v
            x[lower] = _where_possible(source.ppf, u[lower], *(shape[lower] for shape in shapes))
            x[~lower] = _where_possible(source.isf, v[~lower], *(shape[~lower] for shape in shapes))
            return x[()]
        if method in ("cdf", "sf") and _is_endless(source) and not _has_own(source, f"_{method}"):
            rows = np.array(np.broadcast_arrays(*args))
            distinct, place = np.unique(rows.reshape(len(rows), -1), axis=1, return_inverse=True)
            return _summed(source, method == "sf", *distinct)[place].reshape(rows.shape[1:])[()]
        return _where_possible(getattr(source, method), *args)


def _summed(source: Any, upper: bool, x: np.ndarray, *shapes: np.ndarray) -> Any:
    """A count's tail. Past the peak, SciPy's sum from the start is too long and has no digits."""
    k, shapes = x - shapes[-1], shapes[:-1]
    past = ~(source.logpmf(np.floor(1.001 * k) + 1, *shapes) > source.logpmf(k, *shapes))
    tail, own = np.empty(k.shape), [shape[past] for shape in shapes]
    if source.name == "zipf":
        tail[past] = special.zeta(*own, k[past] + 1) / special.zeta(*own, 1)
    else:
        tail[past] = mass_beyond(source._pmf, k[past], *own)  # `pmf` is ten times as slow.
    tail[~past] = source.cdf(k[~past], *(shape[~past] for shape in shapes))
    return np.where(past == upper, tail, 1 - tail)


def _where_possible(function: Callable[..., Any], *args: Any) -> Any:
    """NaN for the elements on which SciPy raises, as its solvers do far out in a tail."""
    try:
        return function(*args)
    except (ArithmeticError, RuntimeError, ValueError):
        arrays = np.broadcast_arrays(*args)
        if arrays[0].size == 1:
            return np.full(arrays[0].shape, np.nan)
        halves = zip(*(np.array_split(array.ravel(), 2) for array in arrays), strict=True)
        values = np.concatenate([_where_possible(function, *half) for half in halves])
        return values.reshape(arrays[0].shape)


@functools.cache
def _method(name: str, method: str) -> Any:
    """One object per method, so that equal calls are one node."""
    call = functools.partial(_call, name, method)
    usual, general = _COSTS.get(method, (_CALLING, _CALLING))
    formula = "_ppf" if method == "quantile" else "_cdf"
    vars(call)["ppl_cost"] = usual if _has_own(_catalogue()[name], formula) else general
    return call


class _Density(Formulas):
    closed_form = False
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


class _Endless(_Density):
    """SciPy's search for a far quantile would fail or take all memory, so ours is used."""

    quantile = Formulas.quantile


class _Fixed(_Density):
    """A density with constant shapes, kept to where SciPy's formula for it makes sense."""

    def __init__(self, of: _Density) -> None:
        self._of = of

    def _scipy(self, method: str, *args: Value) -> Value:
        return self._of._scipy(method, *args)

    def logpdf(self, x: Value) -> Value:
        low, high = self._trusted
        return np.where((x < low) | (x > high), -np.inf, self._of.logpdf(x))

    @functools.cached_property
    def _trusted(self) -> list[float]:
        """Far out, the mass of an octave must keep falling; where it does not, digits have gone."""
        ends = list(self.support)
        for side, end in enumerate(ends):
            if np.isinf(end):
                x = np.copysign(np.exp2(np.arange(1020)), end)
                mass = self._of.logpdf(x) + np.log(abs(x))
                faint = mass[:-1] < np.fmax.accumulate(mass)[:-1] - 40
                ends[side] = np.append(x[:-1][faint & ~(np.diff(mass) < 0)], end)[0]
        return ends


class _Sketched(_Fixed):
    """A density that SciPy finds by slow numerical work, interpolated to about four digits."""

    normalised = False

    def logpdf(self, x: Value) -> Value:
        return opaque(self._interpolated, x)

    def landmarks(self) -> list[float]:
        return [self._quartiles[1]]

    @functools.cached_property
    def _quartiles(self) -> np.ndarray:
        return self._of._scipy("ppf", np.array([0.25, 0.5, 0.75]))  # type: ignore[no-any-return]

    @functools.cached_property
    def _interpolated(self) -> Callable[[np.ndarray], np.ndarray]:
        from scipy.interpolate import CubicSpline

        (low, high), (first, middle, third) = self.support, self._quartiles
        t = np.sinh(np.linspace(-3, 3, 241))
        if np.isinf(low):
            x = middle + (third - first) * np.sinh(t)
        else:
            x = low + (middle - low) * np.exp(t * np.log((third - low) / (first - low)))

        def scaled(x: Value) -> Value:
            return np.arcsinh((x - middle) / (third - first)) if np.isinf(low) else np.log(x - low)

        x = x[x < high]
        y = self._of.logpdf(x)
        # Eleven digits below the peak SciPy has only noise, so a power law takes over.
        mass = y + np.log(np.gradient(x) / np.gradient(scaled(x)))
        lost = ~(mass > np.nanmax(mass) - 25)
        inner = np.cumsum(lost)
        kept = ~lost & (inner == inner[np.nanargmax(mass)])
        spline = CubicSpline(scaled(x[kept]), y[kept])

        def logpdf(x: np.ndarray) -> np.ndarray:
            near = np.clip(scaled(x), spline.x[0], spline.x[-1])
            return spline(near) + spline(near, 1) * (scaled(x) - near)  # type: ignore[no-any-return]

        return logpdf
