# A parallel system: all eight parts must fail.
for i in 1..8 { life[i] ~ Weibull(1.5, 10 + i) }
estimate p = P[max(life) < 2] within 1%
#? p = 4.461951048e-11
