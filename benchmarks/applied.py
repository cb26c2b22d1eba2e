"""Whole models as practitioners write them, one of each kind that the first eight have.

Each module of `peers.applied` has a function of the same name for each.
"""

import numpy as np

_rng = np.random.default_rng(1)

# Differential pressure and line pressure in Pa, and temperature in K: the reading, the scales of
# its repeatability and calibration, and the half-widths of drift, resolution and ambient cycling.
GAUGES = np.array(
    [
        [25e3, 30, 20, 25, 5, 15],
        [4e6, 1500, 2000, 3000, 500, 1200],
        [288, 0.04, 0.05, 0.1, 0.01, 0.2],
    ]
)
GAUGE_DF = 9
_GAUGES = "\n".join(
    f"""
    {x}_read ~ StudentT({GAUGE_DF}, {reading}, {scatter}); {x}_cal ~ Normal(0, {calibration})
    {x}_drift ~ Uniform(-{drift}, {drift}); {x}_digit ~ Triangular(-{digit}, 0, {digit})
    {x}_room ~ Arcsine(-{room}, {room})
    {x} = {x}_read + {x}_cal + {x}_drift + {x}_digit + {x}_room
    """
    for x, (reading, scatter, calibration, drift, digit, room) in zip(
        ("dp", "p", "temp"), GAUGES.tolist(), strict=True
    )
)

# A year's hourly wind at a mast and price of power, and the residuals of the mast against the site.
HOURS = 8760
SPEEDS = (7.5 * _rng.weibull(2.1, HOURS)).round(2)
PRICES = (_rng.lognormal(4.2, 0.35, HOURS) - 1.8 * SPEEDS).round(2)
RESIDUALS = _rng.laplace(0, 0.6, 2000).round(3)
TURBINES, AVAILABILITY, LOG_HEIGHTS = 20, 0.96, float(np.log(100 / 40))

# Three lines' losses as gamma shapes and scales, and two damage ratios as beta shapes.
LINES, RATIOS = [(1.6, 12), (4, 6), (9, 2.5)], [(1.5, 9), (2.5, 14)]
CORRELATION = [
    [1, 0.4, 0.2, 0.5, 0.3],
    [0.4, 1, 0.35, 0.25, 0.2],
    [0.2, 0.35, 1, 0.1, 0.15],
    [0.5, 0.25, 0.1, 1, 0.6],
    [0.3, 0.2, 0.15, 0.6, 1],
]
COPULA_DF = 6

DAYS, SHOCK_DF, GAIN = 125, 8, 3e-4
SHOCK_SCALE = (1 - 2 / SHOCK_DF) ** 0.5
OMEGA, ALPHA, BETA, FIRST_VARIANCE = 3e-6, 0.08, 0.9, 1.5e-4

# A pump's Weibull life, the age at which it is replaced anyway, and the contract, in years.
LIFE_SHAPE, LIFE_SCALE, AGE, HORIZON = 2.5, 1.3, 1.0, 15

MODELS = {
    "fatigue": """
        flaw ~ LogUniform(2e-4, 1e-3); toughness ~ Weibull(4, 60)
        peak ~ Gumbel(180, 15); swing ~ Normal(80, 6)
        geometry ~ Triangular(1.05, 1.12, 1.25)
        c ~ LogNormal(-25.7, 0.3); m ~ Uniform(2.8, 3.2)
        critical = ((20 + toughness) / (geometry * peak))^2 / pi
        k = 1 - m / 2
        cycles = (critical^k - flaw^k) / (k * c * (geometry * swing * sqrt(pi))^m)
        y = max(cycles, 0) / 1e6
    """,
    "orifice": f"""{_GAUGES}
        bore20 ~ Normal(0.12, 2e-5); pipe20 ~ Normal(0.2, 2e-4)
        bore_alpha ~ Uniform(15e-6, 17e-6); pipe_alpha ~ Uniform(10e-6, 12e-6)
        molar ~ Normal(0.0175, 3e-5); z ~ Uniform(0.908, 0.912)
        kappa ~ Uniform(1.27, 1.33); discharge ~ Normal(0.604, 0.0015)
        bore = bore20 * (1 + bore_alpha * (temp - 293.15))
        pipe = pipe20 * (1 + pipe_alpha * (temp - 293.15))
        b4 = (bore / pipe)^4
        rho = p * molar / (z * 8.314462 * temp)
        expansion = 1 - (0.351 + 0.256 * b4 + 0.93 * b4^2) * (1 - (1 - dp / p)^(1 / kappa))
        y = discharge * expansion * pi / 4 * bore^2 * sqrt(2 * dp * rho / (1 - b4))
    """,
    "wind": f"""
        speed = {SPEEDS.tolist()}
        price = {PRICES.tolist()}
        hour ~ DiscreteUniform(1, {HOURS})
        residual ~ Empirical({RESIDUALS.tolist()})
        shear ~ Normal(0.14, 0.03)
        running ~ Binomial({TURBINES}, {AVAILABILITY})
        v = (speed[hour] + residual) * (100 / 40)^shear
        power = if v > 25 then 0 else 3 * clamp((v^3 - 3^3) / (12^3 - 3^3), 0, 1)
        y = running * power * price[hour]
    """,
    "treaty": f"""
        fire ~ Gamma({LINES[0][0]}, scale={LINES[0][1]})
        marine ~ Gamma({LINES[1][0]}, scale={LINES[1][1]})
        motor ~ Gamma({LINES[2][0]}, scale={LINES[2][1]})
        storm ~ Beta{RATIOS[0]}; flood ~ Beta{RATIOS[1]}
        couple fire, marine, motor, storm, flood with StudentCopula({CORRELATION}, {COPULA_DF})
        damage = 200 * (1 - (1 - storm) * (1 - flood))
        y = clamp(min(fire, 50) + marine + motor + damage - 120, 0, 100)
    """,
    "drawdown": f"""
        variance[0] = {FIRST_VARIANCE}; level[0] = 0; peak[0] = 0
        for t in 1..{DAYS} {{
          z ~ StudentT({SHOCK_DF}, 0, {SHOCK_SCALE})
          shock = sqrt(variance[t-1]) * z
          variance[t] = {OMEGA} + {ALPHA} * shock^2 + {BETA} * variance[t-1]
          level[t] = level[t-1] + {GAIN} + shock
          peak[t] = max(peak[t-1], level[t])
          fall[t] = peak[t] - level[t]
        }}
        y = 1 - exp(-max(fall))
    """,
    "renewal": f"""
        clock[0] = 0
        for k in 1..inf {{
          life ~ Weibull({LIFE_SHAPE}, {LIFE_SCALE})
          outage ~ LogNormal(-3.5, 0.6)
          failed = life < {AGE}
          clock[k] = clock[k-1] + (if failed then life + outage else {AGE})
          cost[k] = exp(-0.06 * clock[k]) * (if failed then 8 + 150 * outage else 2)
        }} until clock[k] >= {HORIZON}
        y = sum(cost)
    """,
}
TITLES = {
    "fatigue": "Fatigue life by Paris's law, 7 inputs",
    "orifice": "Orifice meter's budget, 23 inputs",
    "wind": "Wind farm on 8,760 resampled hours",
    "treaty": "Student copula of 3 gammas and 2 betas",
    "drawdown": "GARCH drawdown over 125 days",
    "renewal": "Age replacement until a contract ends",
}
