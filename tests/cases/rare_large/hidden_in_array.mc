# Forty margins of unequal scale; the likeliest regions have the largest margins.
for i in 1..40 { a[i] ~ Normal(0, 1); b[i] ~ Normal(0, 1); g[i] = i^2 * (8.5 - 0.04*i - a[i] - b[i]) }
estimate p = P[min(g) < 0] within 2%
#? p = 3.858001952e-06
