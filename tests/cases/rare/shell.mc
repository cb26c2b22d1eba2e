# Every direction fails alike: a chi-squared tail.
for i in 1..10 { z[i] ~ Normal(0, 1) }
estimate p = P[sum(z[i]^2 for i in 1..10) > 60] within 1%
#? p = 3.624300952e-09
