# Both fail together under lower tail dependence.
a ~ Weibull(2, 1); b ~ Exponential(1)
couple a, b with ClaytonCopula(2)
estimate p = P[a < 1e-3 and b < 2e-6] within 1%
#? p = 8.944266543e-07
