"""Twelve whole models, two of each kind, whose peers were rewritten by hand for speed.

`peers.rewritten.in_numba` has a function of the same name for each. The data are synthetic.
"""

import numpy as np

_rng = np.random.default_rng(4)

# An earthquake event loss table: each event's yearly rate, the value that it shakes in millions,
# and the mean and sd of the share of that value which is lost.
EVENTS = 5000
_size = _rng.exponential(size=EVENTS)
RATES = (1e-4 * np.exp(-0.6 * _size) * _rng.lognormal(0, 0.7, EVENTS)).round(10)
EXPOSED = (150 * _rng.lognormal(0.4 * _size, 0.6)).round(1)
DAMAGE = np.clip(0.03 * _rng.lognormal(0.45 * _size, 0.5), 0.005, 0.45).round(4)
DAMAGE_SD = (np.sqrt(DAMAGE * (1 - DAMAGE)) * _rng.uniform(0.12, 0.3, EVENTS)).round(4)

# Ten years of daily log returns on four holdings, and the sum held in each.
DAYS, HORIZON = 2520, 10
HOLDINGS = {"home": 400, "abroad": 250, "bonds": 300, "gold": 50}
_shocks = _rng.standard_normal((DAYS, 1)) * [0.9, 0.8, -0.25, 0.1]
_shocks += _rng.standard_normal((DAYS, 4)) * [0.44, 0.6, 0.97, 1]
_shocks *= np.sqrt(3 / _rng.chisquare(5, (DAYS, 1)))
RETURNS = (2e-4 + _shocks * [0.011, 0.013, 0.004, 0.009]).round(6)
_RETURNS = "\n".join(f"{name} = {RETURNS[:, i].tolist()}" for i, name in enumerate(HOLDINGS))

# Rank correlations of a reservoir's thickness, net-to-gross, porosity and water saturation.
RANKS = [[1, 0.35, 0.2, -0.25], [0.35, 1, 0.5, -0.4], [0.2, 0.5, 1, -0.7], [-0.25, -0.4, -0.7, 1]]

THETA = 1.8

# Long-term care. The states are active, at home with care, and in a nursing home; 4 is dead.
# A survivor's yearly moves, each state's multiple of the force of mortality, and its cost of care.
TERM = 40
MOVES = [[0.955, 0.035, 0.01], [0.12, 0.68, 0.2], [0.01, 0.04, 0.95]]
FRAILTY, FEES = [0.85, 2.5, 5], [0, 38, 95]

SEASONS = 50

# A feeder's sections: the length in km, the customers who wait for a repair there, and those whom
# a tie to the next feeder can supply.
LENGTHS = [1.2, 2.8, 3.5, 1.9, 6.4, 4.1, 8.7, 5.3]
STRANDED = [420, 310, 260, 380, 150, 190, 70, 110]
BEYOND = [1470, 1160, 900, 520, 370, 180, 110, 0]

MODELS = {
    "pipeline": """
        wall ~ Normal(12.7, 0.38); strength ~ LogNormal(mean=565, sd=17)
        found ~ Normal(4.2, 0.9) truncated [0, inf]; growth ~ Weibull(1.6, 0.18)
        length ~ LogNormal(mean=180, sd=45); bias ~ Normal(1.05, 0.1)
        pressure ~ Gumbel(mean=10.5, sd=0.3)
        diameter = 610
        depth = min((found + 10 * growth) / wall, 0.85)
        bulging = sqrt(1 + 0.31 * length^2 / (diameter * wall))
        intact = 2 * wall * strength / (diameter - wall)
        y = bias * intact * (1 - depth) / (1 - depth / bulging) - pressure
    """,
    "water": """
        counted ~ LogNormal(3, 1.1); recovery ~ Beta(6, 5)
        filtration ~ Triangular(1, 1.8, 2.4); chlorine ~ PERT(2, 3.2, 4)
        litres ~ LogNormal(mean=0.9, sd=0.5)
        dose = counted / recovery * 10^(-filtration - chlorine) * litres
        daily = 1 - (1 + dose / 7.59)^(-0.145)
        y = 1e4 * (1 - (1 - daily)^365)
    """,
    "caesium": """
        gross ~ Gamma(5201, 1); continuum ~ Gamma(1841, 1); blank ~ Gamma(96, 1)
        live ~ Uniform(59940, 60060)
        standard ~ Normal(41.3, 0.09); certified ~ Normal(1520, 15)
        curve ~ StudentT(6, 1, 0.012); emission ~ Normal(0.9763, 0.0008)
        half_life ~ Normal(754.1, 0.5); age ~ Uniform(118, 122)
        full ~ Normal(0.3124, 2e-4); tare ~ Normal(0.0418, 2e-4)
        moisture ~ Triangular(0.06, 0.08, 0.11)
        base ~ Triangular(49, 50, 51); attenuation ~ Normal(0.079, 0.003)
        summing ~ Trapezoid(0.86, 0.88, 0.9, 0.92); offset ~ Uniform(-0.05, 0.05)
        mixing ~ LogNormal(0, 0.02)
        rate = (gross - continuum) / live - blank / 240000
        efficiency = curve * standard / certified * (5 / (5 + offset))^2
        mass = full - tare
        thickness = attenuation * 1000 * mass / base
        escape = (1 - exp(-thickness)) / thickness
        decay = exp(-log(2) * age / half_life)
        y = mixing * rate / (efficiency * emission * summing * escape * decay * mass
                             * (1 - moisture))
    """,
    "dairy": """
        cows ~ Normal(220, 4); heifers ~ Normal(90, 4)
        cow_feed ~ Normal(19.5, 1.2); heifer_feed ~ Normal(7.5, 0.7)
        methane_yield ~ Normal(21, 2); digestible ~ Triangular(0.66, 0.71, 0.75)
        capacity ~ Normal(0.24, 0.018); conversion ~ PERT(0.1, 0.21, 0.37)
        protein ~ Uniform(0.15, 0.18); housed ~ Beta(22, 18)
        fertiliser ~ Normal(21000, 1000); making ~ Triangular(2.8, 3.6, 6.5)
        soil_ef ~ LogNormal(p2_5=0.003, p97_5=0.03); pasture_ef ~ LogNormal(p2_5=0.001, p97_5=0.014)
        volatilised ~ Beta(mean=0.16, sd=0.05); air_ef ~ Triangular(0.002, 0.01, 0.018)
        leached ~ PERT(0.01, 0.24, 0.73); water_ef ~ Triangular(0, 0.011, 0.02)
        bought ~ Normal(420000, 15000); bought_ef ~ LogNormal(mean=0.62, sd=0.18)
        diesel ~ Uniform(22000, 27000); power ~ Normal(95000, 3000); grid ~ Uniform(0.18, 0.26)
        milk ~ Normal(8400, 250)
        eaten = 365 * (cows * cow_feed + heifers * heifer_feed)
        solids = 0.92 * eaten * (1.04 - digestible)
        methane = eaten * methane_yield / 1000 + solids * housed * capacity * 0.67 * conversion
        excreted = 0.75 * eaten * protein / 6.25
        direct = (fertiliser + housed * excreted) * soil_ef + (1 - housed) * excreted * pasture_ef
        indirect = (fertiliser + excreted) * (volatilised * air_ef + leached * water_ef)
        upstream = fertiliser * making + bought * bought_ef + 2.68 * diesel + power * grid
        y = (27 * methane + 273 * 44 / 28 * (direct + indirect) + upstream) / (cows * milk)
    """,
    "quake": f"""
        exposed = {EXPOSED.tolist()}
        expected = {DAMAGE.tolist()}
        spread = {DAMAGE_SD.tolist()}
        event ~ Discrete({list(range(1, EVENTS + 1))}, {RATES.tolist()})
        damage ~ Beta(mean=expected[event], sd=spread[event])
        surge ~ Triangular(1, 1.05, 1.3)
        y = clamp(exposed[event] * (damage * surge - 0.02), 0, 250)
    """,
    "history": f"""{_RETURNS}
        for t in 1..{HORIZON} {{
          day ~ DiscreteUniform(1, {DAYS})
          {"; ".join(f"on_{name}[t] = {name}[day]" for name in HOLDINGS)}
        }}
        y = {" + ".join(f"{held} * exp(sum(on_{name}))" for name, held in HOLDINGS.items())}
    """,
    "prospect": f"""
        thickness ~ Gamma(mean=85, sd=30); net ~ Beta(7, 4)
        porosity ~ Beta(mean=0.19, sd=0.035); water ~ Beta(4, 6, 0.1, 0.6)
        couple thickness, net, porosity, water with GaussianCopula(spearman={RANKS})
        acres ~ LogNormal(p10=900, p90=4200)
        shrinkage ~ Uniform(1.15, 1.35); recovery ~ PERT(0.15, 0.3, 0.5)
        y = 7758 * acres * thickness * net * porosity * (1 - water) / shrinkage * recovery / 1e6
    """,
    "runoff": f"""
        rain ~ Gamma(3.2, scale=18); hours ~ Gamma(2.1, scale=4.5); wetness ~ Beta(3, 2.5)
        couple rain, hours, wetness with GumbelCopula({THETA})
        curve = 58 + 32 * wetness
        retention = 25400 / curve - 254
        excess = max(rain - 0.2 * retention, 0)
        depth = excess^2 / (excess + retention)
        y = 0.208 * 42 * depth / (hours / 2 + 1.6)
    """,
    "care": f"""
        moves = {MOVES}; frailty = {FRAILTY}; fees = {FEES}
        state[0] = 1
        for t in 1..{TERM} {{
          now = state[t-1]
          prices ~ LogNormal(0, 0.3)
          paid[t] = min(fees[now] * prices, 80) * (1.02 / 1.045)^t
          dies ~ Bernoulli(1 - exp(-frailty[now] * 0.009 * 1.105^t))
          move ~ Discrete([1, 2, 3], moves[now])
          state[t] = if dies then 4 else move
        }} until state[t] == 4
        y = sum(paid)
    """,
    "salmon": f"""
        productivity ~ Normal(1.4, 0.15)
        spawners[0] = 60; ocean[0] = 0
        for t in 1..{SEASONS} {{
          shock ~ Normal(0, 0.45); error ~ LogNormal(0, 0.25); effort ~ Uniform(0.85, 1.1)
          ocean[t] = 0.5 * ocean[t-1] + shock
          run = spawners[t-1] * exp(productivity - spawners[t-1] / 110 + ocean[t])
          quota = max(run * error - 55, 0)
          landed[t] = min(quota * effort, 0.8 * run)
          spawners[t] = run - landed[t]
        }}
        y = mean(landed)
    """,
    "health": """
        visits ~ NegativeBinomial(2.5, 0.15)
        for i in 1..visits {
          bill ~ Mixture([Gamma(4, scale=40), LogNormal(6.3, 0.7), LogNormal(7.6, 1.1)],
                         [80, 15, 5])
          allowed[i] = max(bill - 25, 0)
        }
        total = sum(allowed)
        member = min(min(total, 1500) + 0.2 * max(total - 1500, 0), 6000)
        y = total - member
    """,
    "feeder": f"""
        km = {LENGTHS}; stranded = {STRANDED}; beyond = {BEYOND}
        faults ~ Poisson(0.22 * sum(km))
        for i in 1..faults {{
          section ~ Discrete({list(range(1, len(LENGTHS) + 1))}, km)
          repair ~ LogNormal(mean=210, sd=150); switching ~ Triangular(20, 45, 120)
          tie ~ Bernoulli(0.9)
          restored = if tie then min(switching, repair) else repair
          minutes[i] = stranded[section] * repair + beyond[section] * restored
        }}
        y = sum(minutes) / sum(stranded)
    """,
}
TITLES = {
    "pipeline": "Burst margin of a corroded pipe, 7 inputs",
    "water": "Infection risk from tap water, 5 inputs",
    "caesium": "Gamma spectrometry's budget, 18 inputs",
    "dairy": "Carbon footprint of milk, 24 inputs",
    "quake": "Event loss table of 5,000 earthquakes",
    "history": "Ten days resampled from 2,520 of 4 holdings",
    "prospect": "Gaussian copula of a gamma and 3 betas",
    "runoff": "Gumbel copula of 2 gammas and a beta",
    "care": "Long-term care chain over up to 40 years",
    "salmon": "Ricker stock under a quota for 50 seasons",
    "health": "Negative binomial sum of mixed medical bills",
    "feeder": "Poisson sum of a feeder's outage minutes",
}
