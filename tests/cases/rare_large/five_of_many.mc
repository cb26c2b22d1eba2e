# Any 5 of 200 parts: billions of regions, on a plateau.
for i in 1..200 { b[i] ~ Bernoulli(1e-4) }
estimate p = P[sum(b) >= 5] within 2%
#? p = 2.494786391e-11
