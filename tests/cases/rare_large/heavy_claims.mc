# Any of some 50 Lévy claims can be the large one; n of them sum to n² times one.
n ~ Poisson(50)
for i in 1..n { loss[i] ~ InverseGamma(0.5, 0.5) }
estimate p = P[sum(loss) > 1e16] within 2%
#? p = 3.989422804e-07
