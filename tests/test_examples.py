"""Each example against an answer found without ppl: a closed form, quadrature or SciPy.

An estimate may be 2.5 half-widths (4.9 standard errors) off: one false alarm in a million.
"""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, signal, stats

import ppl

EXAMPLES = Path(__file__).parent.parent / "examples"
NORMAL = stats.norm()


def run(name):
    results = ppl.load(EXAMPLES / f"{name}.mc").run(seed=1)
    assert results.ok, str(results)
    return results


def agrees(number, truth, slack=0.0):
    reach = max(number.high - number.value, number.value - number.low)
    assert number.value == pytest.approx(truth, abs=2.5 * reach + slack + 1e-9 * abs(truth))


def pert(low, mode, high):
    share = (mode - low) / (high - low)
    return stats.beta(1 + 4 * share, 5 - 4 * share, low, high - low)


def lognormal(mean, sd):
    variance = np.log1p((sd / mean) ** 2)
    return stats.lognorm(np.sqrt(variance), scale=mean * np.exp(-variance / 2))


def masses(cdf, step, size):
    """A distribution rounded to the nearest of 0, step, 2 step, ..."""
    return np.diff(cdf((np.arange(size + 1) - 0.5) * step))


def over_normal(function, low=-12, high=12):
    return integrate.quad(lambda z: function(z) * NORMAL.pdf(z), low, high, epsabs=0)[0]


def call(forward, strike, variance):
    d = (np.log(forward / strike) + variance / 2) / np.sqrt(variance)
    return forward * NORMAL.cdf(d) - strike * NORMAL.cdf(d - np.sqrt(variance))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.mc")), ids=lambda path: path.stem)
def test_every_example_is_introduced_listed_and_tested(path):
    assert path.read_text(encoding="utf-8").startswith("# ")
    assert path.name in (EXAMPLES / "README.md").read_text(encoding="utf-8")
    assert f"test_{path.stem}" in globals()


def test_weibull():
    agrees(run("weibull")[0], 9 / (1 - np.exp(-9)))


def test_asian_option():
    results, times = run("asian_option"), np.arange(1, 53) / 52
    drift, variance = 0.04 - 0.25**2 / 2, 0.25**2 * np.minimum.outer(times, times).mean()
    exact = np.exp(-0.04) * call(100 * np.exp(drift * times.mean() + variance / 2), 100, variance)
    agrees(results["geometric"], exact)
    shocks = np.random.default_rng(1).normal(0, 0.25 / np.sqrt(52), (100_000, 52))
    logs = np.log(100) + drift * times + shocks.cumsum(axis=1)
    extra = np.maximum(np.exp(logs).mean(axis=1), 100) - np.maximum(np.exp(logs.mean(axis=1)), 100)
    agrees(results["price"], exact + np.exp(-0.04) * extra.mean(), 5 * stats.sem(extra))


def test_barrier_option():
    results, drift = run("barrier_option"), 0.04 - 0.25**2 / 2
    for scenario, barrier in ((None, 85), ("tighter", 90)):
        mirror, level = (barrier / 100) ** (2 * drift / 0.25**2), np.log(barrier / 100)
        free, image = (call(s * np.exp(0.04), 100, 0.25**2) for s in (100, barrier**2 / 100))
        agrees(results["price", scenario], np.exp(-0.04) * (free - mirror * image))
        hit = NORMAL.cdf((level - drift) / 0.25) + mirror * NORMAL.cdf((level + drift) / 0.25)
        agrees(results["knocked_out", scenario], hit)


def test_insurance_layer():
    results, size, step = run("insurance_layer"), stats.pareto(1.8, scale=0.5), 0.001
    agrees(results["expected_loss"], 6 * integrate.quad(size.sf, 1, 5)[0])
    agrees(results["clean_year"], np.exp(-6 * size.sf(1)))
    claim = masses(lambda x: np.select([x < 0, x < 4], [0, size.cdf(x + 1)], 1), step, 2**16)
    annual, x = np.fft.irfft(np.exp(6 * (np.fft.rfft(claim) - 1))), np.arange(2**16) * step
    high, higher = x[np.searchsorted(annual.cumsum(), [0.99, 0.995])]
    agrees(results["one_in_200"], higher, step)
    agrees(results["shortfall"], high + annual @ np.maximum(x - high, 0) / 0.01, step)


def test_credit_portfolio():
    def rate(economy):
        return NORMAL.cdf((NORMAL.ppf(0.02) - np.sqrt(0.2) * economy) / np.sqrt(0.8))

    results = run("credit_portfolio")
    agrees(results["ten_or_more"], over_normal(lambda z: stats.binom.sf(9, 50, rate(z))))
    agrees(results["in_a_slump"], 50 * over_normal(rate, high=-2) / NORMAL.cdf(-2))
    agrees(results["defaults"].mean, 1)


def test_queue():
    results, ahead = run("queue"), np.arange(61)
    for scenario, service in ((None, 4), ("faster", 3.5)):
        # The number of people that an arrival finds is a Markov chain: departures are geometric.
        served = ahead[:, None] + 1 - ahead
        moves = stats.geom.pmf(served + 1, service / (service + 5))
        moves[:, 0] = 1 - moves[:, 1:].sum(axis=1)
        found = np.array([np.linalg.matrix_power(moves, k)[0] for k in range(60)])
        agrees(results["average_wait", scenario], service * (found @ ahead).mean())
        long = found[-1, 1:] @ stats.gamma.sf(15, ahead[1:], scale=service)
        agrees(results["last_waits_long", scenario], long)


def test_project_schedule():
    results, step = run("project_schedule"), 0.002
    first = masses(pert(4, 6, 12).cdf, step, 17_000)
    middle = masses(lambda x: pert(6, 9, 20).cdf(x) * pert(8, 10, 15).cdf(x), step, 17_000)
    last = masses(pert(16, 20, 32).cdf, step, 17_000)
    finish = signal.fftconvolve(signal.fftconvolve(first, middle), last)
    x = np.arange(len(finish)) * step
    agrees(results["finish"].mean, finish @ x, 1e-5)
    for week in range(36, 47):
        agrees(results[f"done_by[{week}]"], np.interp(week, x + step / 2, finish.cumsum()), 1e-5)


def test_risk_register():
    results, step, spectrum = run("risk_register"), 0.05, 1
    for _, chance, *points in list(
        csv.reader((EXAMPLES / "risk_register.csv").read_text("utf-8").splitlines())
    )[3:]:
        impact = np.fft.rfft(masses(pert(*map(float, points)).cdf, step, 2**16))
        spectrum = spectrum * (1 + float(chance[:-1]) / 100 * (impact - 1))
    total, x = np.fft.irfft(spectrum), np.arange(2**16) * step
    agrees(results["total"].mean, total @ x, 1e-3)
    agrees(results["contingency"], x[np.searchsorted(total.cumsum(), 0.8)], step)


def test_beam_reliability():
    strength, modulus, scale = lognormal(400, 28), lognormal(1.2, 0.04), 5 * np.sqrt(6) / np.pi
    spread, median = (
        np.hypot(strength.args[0], modulus.args[0]),
        strength.median() * modulus.median(),
    )
    load = stats.gumbel_r(30 - np.euler_gamma * scale, scale)
    exact = over_normal(lambda z: load.sf(median * np.exp(spread * z) * 8 / 36))
    agrees(run("beam_reliability")["failure"], exact)


def test_series_system():
    parts = stats.norm([200, 225, 180], [15, 22, 10])
    exact = over_normal(lambda z: -np.expm1(parts.logsf(100 + 12 * z).sum()))
    agrees(run("series_system")["failure"], exact)


def test_portfolio_tail():
    results, exposure = run("portfolio_tail"), np.array([0.5, 0.09, 0.14])
    correlation = np.array([[1, 0.2, 0.6], [0.2, 1, 0.3], [0.6, 0.3, 1]])
    loss = stats.t(5, scale=np.sqrt(exposure @ correlation @ exposure))
    agrees(results["value_at_risk"], loss.ppf(0.99))
    agrees(results["shortfall"], loss.expect(lb=loss.ppf(0.975), conditional=True))
    agrees(results["ruin"], loss.sf(10))


def test_uncertainty_budget():
    def factors(power):
        return np.array(
            [
                stats.norm(124.52, 0.02).moment(power),
                stats.uniform(1.995, 0.01).expect(lambda d: (np.pi * d**2 / 4) ** -power),
                stats.triang(0.5, 5.03, 0.02).expect(lambda h: h**-power, epsabs=1e-14),
            ]
        )

    results, relative = run("uncertainty_budget"), factors(2) / factors(1) ** 2 - 1
    mean, variance = factors(1).prod(), np.prod(1 + relative) - 1
    agrees(results["rho"].mean, mean)
    agrees(results["rho"].sd, mean * np.sqrt(variance), 1e-7)
    for name, share in zip(("mass", "diameter", "height"), relative / variance, strict=True):
        agrees(results["budget"].first[name], share, 1e-5)


def test_flood_dyke():
    def overflow(u):
        gumbel, friction = (
            stats.gumbel_r(1013, 558),
            stats.truncnorm.ppf(u[1], -15 / 8, np.inf, 30, 8),
        )
        flow = gumbel.ppf(gumbel.cdf(500) + u[0] * (gumbel.cdf(3000) - gumbel.cdf(500)))
        down, up, width = stats.triang.ppf(u[2:], 0.5, [[49], [54], [295]], [[2], [2], [10]])
        return down + (flow / (width * friction * np.sqrt((up - down) / 5000))) ** 0.6 - 55.5

    results = run("flood_dyke")
    sample = overflow(stats.qmc.Sobol(5, seed=1).random(2**18).T)
    agrees(results["overflow"].mean, sample.mean(), 1e-4)
    for scenario, rise in ((None, 0), ("raised", 0.5)):
        agrees(results["flooding", scenario], np.mean(sample > rise), 5 * stats.sem(sample > rise))
    a, b = np.split(stats.qmc.Sobol(10, seed=1).random(2**15).T, 2)
    for k, name in enumerate(("flow", "friction", "downstream", "upstream", "width")):
        change = overflow(a) - overflow(np.where(np.arange(5)[:, None] == k, b, a))
        agrees(results["drivers"].total[name], np.mean(change**2) / 2 / sample.var(), 0.002)


def test_inventory():
    def profit(order):
        return 80 * integrate.quad(demand.sf, 0, order)[0] - 30 * order

    results, demand = run("inventory"), lognormal(500, 150)
    agrees(results["expected_profit"], profit(500), 1e-4)
    for scenario, order in (("fewer", 450), ("more", 525), ("many", 600)):
        agrees(results["expected_profit", scenario].difference, profit(order) - profit(500), 1e-4)
        agrees(results["sold_out", scenario], demand.sf(order))


def test_fermi():
    results = run("fermi")
    low, high = np.log([[8e5, 0.2, 0.3, 1 / 1900], [1.2e6, 0.8, 3, 1 / 1200]])
    variances = ((high - low) / (2 * NORMAL.ppf(0.95))) ** 2
    mechanics = stats.lognorm(np.sqrt(variances.sum()), scale=np.exp((low + high).sum() / 2))
    for level in (5, 50, 95):
        agrees(results["mechanics"].percentiles[str(level)], mechanics.ppf(level / 100))
    agrees(results["doubt"].total["repair_hours"], variances[2] / variances.sum())
