"""Writes the polynomials of the vector functions. Run it from the project's root.

A polynomial interpolates its function at Chebyshev's points, and a ratio of two at Zolotarev's,
which suit a singularity at zero. Both come close to the best of their degree.
The largest relative error is printed and recorded.
"""

import subprocess
import sys
from pathlib import Path

import mpmath as mp

mp.mp.dps = 60
TARGET = Path("ppl/backend/functions/coefficients.py")


def atanh_rest(z):
    s = mp.sqrt(z)
    return 2 * (mp.atanh(s) - s) / s**3


def sine_rest(z):
    r = mp.sqrt(z)
    return (mp.sin(r) - r) / r**3


def arctan_rest(z):
    t = mp.sqrt(z)
    return (mp.atan(t) - t) / t**3


def quantile_size(log_p):
    return mp.findroot(lambda z: mp.log(mp.ncdf(-z)) - log_p, mp.sqrt(-2 * log_p))


def central_quantile(root):
    half_width = mp.sqrt(0.25 - root**2)
    return (quantile_size(mp.log(0.5 - half_width)) / half_width - mp.sqrt(2 * mp.pi)) / (
        0.5 - root
    )


def mills(t):
    a = 5 * (1 + t) / (1 - t)
    return mp.ncdf(-a) * mp.exp(a * a / 2) * (a + 5)


def stirling_rest(z):
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


# name: what it stands for, the function, its interval, the centre it is expanded at, its terms
FITS = {
    "EXP": ("(exp(r) - 1 - r) / r^2", lambda r: (mp.expm1(r) - r) / r**2, -0.347, 0.3471, 0, 10),
    "EXP2": ("(2^r - 1) / r", lambda r: (2**r - 1) / r, -0.5, 0.5001, 0, 11),
    "ATANH": ("2 (atanh(s) - s) / s^3 in s^2", atanh_rest, 0, 0.02944, 0, 7),
    "ATANH_LONG": ("the same, with the digits that power needs", atanh_rest, 0, 0.02944, 0, 8),
    "SINE": ("(sin(r) - r) / r^3 in r^2", sine_rest, 0, 2.468, 0, 8),
    "MILLS": (
        "ndtr(-a) exp(a^2 / 2) (a + 5) in (a - 5) / (a + 5)",
        mills, -1, 1, 0, 24,
    ),
    "ARCTAN": ("(atan(t) - t) / t^3 in t^2", arctan_rest, 0, 1, 0, 21),
    "ERF": ("erf(x) / x - 1 in x^2", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 0.3, 0, 10),
    "GAMMALN": ("gammaln(2 + t) / t", lambda t: mp.loggamma(2 + t) / t, -0.5, 0.5001, 0, 18),
    "STIRLING": (
        "x times the error of Stirling's formula, in 1 / x^2",
        stirling_rest, 0, 1 / 7.5**2, 0, 6,
    ),
}  # fmt: skip


RATIOS = {
    "NDTRI": (
        "(ndtri(p) / (p - 1/2) - sqrt(2 pi)) / (1/2 - r) in r = sqrt(p (1 - p))",
        central_quantile, 0.02, 0.5, 0, 12,
    ),
    "NDTRI_TAIL": (
        "r + ndtri(p) in r - 3.9, where r = sqrt(-2 log(p))",
        lambda root: root - quantile_size(-(root**2) / 2), 3.95, 38.6, 3.9, 11,
    ),
}  # fmt: skip


def chebyshev_points(low, high, n):
    return [low + (high - low) * mp.cospi(mp.mpf(2 * k + 1) / (4 * n)) ** 2 for k in range(n)]


def zolotarev_points(low, high, n):
    m = 1 - (mp.mpf(low) / high) ** 2
    return [high * mp.ellipfun("dn", mp.ellipk(m) * (2 * k + 1) / (2 * n), m) for k in range(n)]


def fit(function, low, high, centre, terms, ratio):
    """The numerator, the denominator, and their largest relative error before rounding."""
    points, below = (zolotarev_points, terms + 1) if ratio else (chebyshev_points, 1)
    samples = [(x - centre, function(x)) for x in points(low, high, terms + below - 1)]
    rows = [[x**k for k in range(terms)] + [-y * x**k for k in range(1, below)] for x, y in samples]
    solution = list(mp.lu_solve(mp.matrix(rows), [y for _, y in samples]))
    parts = solution[:terms], [1, *solution[terms:]]

    def error(x):
        top, bottom = (sum(c * (x - centre) ** k for k, c in enumerate(part)) for part in parts)
        return abs(top / bottom / function(x) - 1)

    worst = max(map(error, points(low, high, 100)))
    return *(tuple(map(float, part)) for part in parts), float(worst)


def main():
    lines = ['"""Polynomials, from the constant term up. Written by scripts/coefficients.py."""']
    for name, (meaning, *problem) in (FITS | RATIOS).items():
        top, bottom, error = fit(*problem, name in RATIOS)
        print(f"{name}: {error:.1e}")
        value = (top, bottom) if name in RATIOS else top
        lines += ["", f"# {meaning}; relative error {error:.1e}", f"{name} = {value}"]
    TARGET.write_text("\n".join(lines) + "\n")
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", TARGET], check=True)


if __name__ == "__main__":
    main()
