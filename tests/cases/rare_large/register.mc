# Twenty risks, each with a chance and a size: a series of gamma tails.
for i in 1..20 { occurs ~ Bernoulli(0.01); size ~ Exponential(1); loss[i] = occurs * size }
estimate p = P[sum(loss) > 20] within 2%
#? p = 1.621968025e-09
