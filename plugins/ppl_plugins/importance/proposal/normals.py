"""A proposal's normal components, which differ from the standard normal in a few directions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

TWIN_SD = 1.3

_FEW = 8  # dimensions in which a whole covariance is fitted
_NARROWEST, _WIDEST = 1e-9, 3.0
_INFLATION = 1.15
_NARROW = 0.85
_ONE_THREAD = 200_000


@dataclass(frozen=True, eq=False)
class Normal:
    """Along each of the orthonormal rows of `axes`, a centre and an sd; elsewhere 0 and `rest`.

    `anchor` is a design point, which has no sampling noise, or else zero.
    """

    axes: np.ndarray
    centres: np.ndarray
    sds: np.ndarray
    rest: float
    anchor: np.ndarray

    @classmethod
    def at(cls, point: np.ndarray) -> Normal:
        radius = np.linalg.norm(point)
        axes = point[None] / radius if radius else np.empty((0, len(point)))
        return cls(axes, np.full(len(axes), radius), np.ones(len(axes)), 1.0, point)

    @property
    def mean(self) -> np.ndarray:
        return np.asarray((self.centres[:, None] * self.axes).sum(axis=0))

    @property
    def widened(self) -> Normal | None:
        """A twin with tails longer than the standard normal's, if this one's are much shorter."""
        if self.sds.min(initial=self.rest) > _NARROW:
            return None
        return replace(self, sds=np.maximum(self.sds, TWIN_SD), rest=max(self.rest, 1))

    def moved(self, x: np.ndarray) -> np.ndarray:
        """Draws of this normal, from standard ones (dimension, n)."""
        along = self.centres[:, None] + (self.sds[:, None] - self.rest) * product(self.axes, x)
        return np.asarray(self.rest * x + product(self.axes.T, along))


def log_ratios(normals: Sequence[Normal], z: np.ndarray) -> np.ndarray:
    """The logarithm of each density over the standard normal's, at each point."""
    along = product(np.vstack([normal.axes for normal in normals]), z)
    squares, start = (z * z).sum(axis=0), 0
    ratios = np.zeros((len(normals), z.shape[1]))
    for row, normal in zip(ratios, normals, strict=True):
        y, rest = along[start : start + len(normal.sds)], normal.rest
        start += len(y)
        standard = (y - normal.centres[:, None]) / normal.sds[:, None]
        row += ((y / rest) ** 2 - standard**2).sum(axis=0) / 2 + log_scale(normal)
        if rest != 1:
            row += (1 - rest**-2) / 2 * squares
    return ratios


def log_scale(normal: Normal) -> float:
    others = len(normal.anchor) - len(normal.sds)
    return float(-np.log(normal.sds).sum() - others * np.log(normal.rest))


def fit(z: np.ndarray, share: np.ndarray, count: float, anchor: np.ndarray) -> Normal:
    """The normal of points with these shares, which are worth `count` independent ones.

    Each number fitted adds about 1 / count to the variance of the log weights, so only those that
    stand clear of their noise are kept.
    """
    dimension = len(z)
    raw = (z * share).sum(axis=1)
    centred = z - raw[:, None]
    variances = (centred**2 * share).sum(axis=1)
    if dimension <= _FEW:
        mean, basis = raw, np.eye(dimension)
    else:
        mean = _denoised(raw, np.maximum(variances, 1) / count, anchor)
        basis = _basis(mean, variances, count)
    along = product(basis, centred)
    rest = _rest(variances.sum() - (along**2 * share).sum(), dimension - len(basis), count)
    axes, sds = np.empty((0, dimension)), np.empty(0)
    if count > 5 * len(basis) + 5:
        values, vectors = np.linalg.eigh(np.einsum("in,jn->ij", along * share, along))
        noise = 0.2 + 3 * np.sqrt((len(basis) + 1) / count)
        telling = abs(np.log(np.maximum(values, 1e-300) / rest**2)) > noise
        axes = product(vectors.T[telling], basis)
        sds = np.clip(_INFLATION * np.sqrt(values[telling].clip(0)), _NARROWEST, _WIDEST)
    centres = (axes * mean).sum(axis=1)
    left = mean - (centres[:, None] * axes).sum(axis=0)
    if (length := np.linalg.norm(left)) > 1e-3:
        axes, centres = np.vstack([axes, left / length]), np.append(centres, length)
        sds = np.append(sds, rest)
    return Normal(axes, centres, sds, rest, anchor)


def _denoised(mean: np.ndarray, noise: np.ndarray, anchor: np.ndarray) -> np.ndarray:
    """A multiple of the anchor, the coordinates that stand out, and the rest shrunk."""
    known = anchor * ((anchor * mean).sum() / max((anchor**2).sum(), 1e-9))
    residual = mean - known
    clear = residual**2 > (2 * np.log(len(mean)) + 4) * noise
    faint, size = residual[~clear], max(int(np.count_nonzero(~clear)), 1)
    common = faint.sum() / size
    common *= common**2 * size > 16 * noise.mean()
    excess = ((faint - common) ** 2 / noise[~clear]).sum() / size
    shrink = 1 - 1 / excess if excess > 1 + 4 * np.sqrt(2 / size) else 0.0
    return np.asarray(known + np.where(clear, residual, common + shrink * (residual - common)))


def _basis(mean: np.ndarray, variances: np.ndarray, count: float) -> np.ndarray:
    """The few coordinates that differ most from the others, and what is left of the mean."""
    logs = np.log(np.maximum(variances, 1e-9))
    odd = abs(logs - np.median(logs)) > 0.4 + 6 / np.sqrt(count)
    chosen = np.flatnonzero(odd | (abs(mean) > 1))
    chosen = chosen[np.argsort(-abs(mean[chosen]))[:_FEW]]
    basis, left = np.zeros((len(chosen), len(mean))), mean.copy()
    basis[np.arange(len(chosen)), chosen], left[chosen] = 1, 0
    length = np.linalg.norm(left)
    return np.vstack([basis, left / length]) if length > 1e-3 else basis


def _rest(total_variance: float, size: int, count: float) -> float:
    if size == 0 or count < 10:
        return 1.0
    variance = total_variance / size * count / (count - 1)
    matters = abs(variance - 1) * np.sqrt(size) > 0.5 + 8 / np.sqrt(count)
    return float(np.clip(np.sqrt(abs(variance)), 0.3, _WIDEST)) if matters else 1.0


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`a @ b`, in pieces too small for BLAS to wake its threads, which then fight the kernel's."""
    width = max(_ONE_THREAD // max(a.size, 1), 16)
    result = np.empty((len(a), b.shape[1]))
    for start in range(0, b.shape[1], width):
        result[:, start : start + width] = a @ b[:, start : start + width]
    return result
