# A Poisson number of exponential claims: a series of gamma tails.
n ~ Poisson(5)
for i in 1..n { loss[i] ~ Exponential(1) }
estimate p = P[sum(loss) > 40] within 2%
#? p = 2.146450348e-09
