# The density of a metal cylinder in g/cm^3, from a weighing and two caliper readings.
# Shows a measurement's coverage interval, as in JCGM 101, and which instrument limits it.

mass ~ Normal(124.52, 0.02)              # g, from the balance's certificate
diameter ~ Uniform(1.995, 2.005)         # cm, the caliper's resolution
height ~ Triangular(5.03, 5.04, 5.05)    # cm, the difference of two readings

rho = mass / (pi * diameter^2 / 4 * height)

describe rho
sensitivity budget = rho within 0.005
