# Events that are one value of a count.
n ~ Poisson(3); m ~ Binomial(50, 0.1)
for i in 1..12 { die[i] ~ DiscreteUniform(1, 6) }
estimate one = P[n == 20] within 1%
estimate two = P[n + m == 32] within 1%
estimate sixes = P[sum(die) == 72] within 1%
#? one = 7.135378769e-11
#? two = 1.092347545e-11
#? sixes = 4.59393658e-10
