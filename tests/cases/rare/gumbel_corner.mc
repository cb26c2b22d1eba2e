# Both are large together under upper tail dependence.
a ~ Exponential(1); b ~ Exponential(1)
couple a, b with GumbelCopula(2)
estimate p = P[a > 16 and b > 15] within 1%
#? p = 9.249211535e-08
