# How many bicycle mechanics a city keeps busy, from ranges that one is 90% sure of.
# Shows inputs given by percentiles, a skewed outcome, and which guess to improve first.

people ~ LogNormal(p5=800_000, p95=1_200_000)
bicycles_each ~ LogNormal(p5=0.2, p95=0.8)
repair_hours ~ LogNormal(p5=0.3, p95=3)        # for one bicycle, in a year
working_hours ~ LogNormal(p5=1200, p95=1900)

mechanics = people * bicycles_each * repair_hours / working_hours

describe mechanics samples 1e6
sensitivity doubt = log(mechanics) within 0.005
