# A second region that the margin gives no sign of until it is entered.
for i in 1..4 { z[i] ~ Normal(0, 1) }
g = if z[2] + z[3] + z[4] > 9 then -1 else 5.5 - z[1]
estimate p = P[g < 0] within 1%
#? p = 1.207172913e-07
