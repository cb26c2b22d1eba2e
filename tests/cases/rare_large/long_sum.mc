# One region, in which each of 500 coordinates moves a little.
for i in 1..500 { z[i] ~ Normal(0, 1) }
estimate p = P[sum(i * z[i] for i in 1..500) > 35000] within 2%
#? p = 3.080639394e-08
