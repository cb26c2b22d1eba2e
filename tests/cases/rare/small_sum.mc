# The lower tail of a gamma sum.
for i in 1..20 { x[i] ~ Exponential(1) }
estimate p = P[sum(x) < 4] within 1%
#? p = 1.020052211e-08
