"""Writes the polynomials of the vector functions. Run it from the project's root.

Each interpolates its function at the Chebyshev points of an interval, which is within a bit of
the best polynomial of that degree. The largest relative error is printed and recorded.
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


def quantile_ratio(w):
    """ndtri(p) / (p - 1/2), where w = -log(4p(1 - p))."""
    width = mp.sqrt(-mp.expm1(-w))
    log_p = -w - mp.log(2 * (1 + width))
    z = mp.findroot(lambda z: mp.log(mp.ncdf(-z)) - log_p, mp.sqrt(2 * w))
    return 2 * z / width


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
    "NDTRI": (
        "ndtri(p) / (p - 1/2) in w - 3, w = -log(4p(1 - p))",
        quantile_ratio, 0, 6, 3, 23,
    ),
    "NDTRI_TAIL": (
        "the same in sqrt(w) - 3.5",
        lambda root: quantile_ratio(root**2), 2.44, 4.5, 3.5, 23,
    ),
    "NDTRI_FAR": (
        "that over sqrt(w), in w^(-1/4) - 1/3",
        lambda t: quantile_ratio(t**-4) * t**2, 0.191, 0.472, 1 / 3, 26,
    ),
    "MILLS": (
        "ndtr(-a) exp(a^2 / 2) (a + 5) in (a - 5) / (a + 5)",
        mills, -1, 0.773, 0, 22,
    ),
    "GAMMALN": ("gammaln(2 + t) / t", lambda t: mp.loggamma(2 + t) / t, -0.5, 0.5001, 0, 18),
    "STIRLING": (
        "x times the error of Stirling's formula, in 1 / x^2",
        stirling_rest, 0, 1 / 7.5**2, 0, 6,
    ),
}  # fmt: skip


def fit(function, low, high, centre, terms):
    """Coefficients from the constant up, and their largest relative error before rounding."""
    low, high = mp.mpf(low) - centre, mp.mpf(high) - centre

    def points(n):
        return [
            low + (high - low) * (1 + mp.cospi(mp.mpf(2 * k + 1) / (2 * n))) / 2 for k in range(n)
        ]

    powers = mp.matrix([[x**k for k in range(terms)] for x in points(terms)])
    solution = list(mp.lu_solve(powers, [function(x + centre) for x in points(terms)]))
    error = max(
        abs(sum(c * x**k for k, c in enumerate(solution)) / function(x + centre) - 1)
        for x in points(4 * terms)
    )
    return [float(c) for c in solution], float(error)


def main():
    lines = ['"""Polynomials, from the constant term up. Written by scripts/coefficients.py."""']
    for name, (meaning, *problem) in FITS.items():
        coefficients, error = fit(*problem)
        print(f"{name}: {error:.1e}")
        lines += ["", f"# {meaning}; relative error {error:.1e}", f"{name} = {tuple(coefficients)}"]
    TARGET.write_text("\n".join(lines) + "\n")
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", TARGET], check=True)


if __name__ == "__main__":
    main()
