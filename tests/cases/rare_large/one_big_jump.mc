# A sum of Cauchy variables is Cauchy; any one of them can make it large.
for i in 1..30 { x[i] ~ Cauchy(0, 1) }
estimate p = P[sum(x) > 1e8] within 2%
#? p = 9.549296586e-08
