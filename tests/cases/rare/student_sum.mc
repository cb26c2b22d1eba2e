# A Student copula with Student margins has a Student sum.
for i in 1..5 { x[i] ~ StudentT(4) }
couple x with StudentCopula(0.3, 4)
estimate p = P[sum(x) > 200] within 1%
#? p = 2.264596622e-07
