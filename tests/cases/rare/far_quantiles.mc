# Quantiles and CVaR far out, in either tail and at an atom.
z ~ Normal(0, 1); n ~ Poisson(3)
for i in 1..10 { x[i] ~ Exponential(1) }
estimate high = Quantile[sum(x), 1 - 1e-8] within 0.1%
estimate shortfall = CVaR[sum(x), 1 - 1e-8] within 0.1%
estimate low = CVaR[z, 1e-12, tail="lower"] within 0.1%
estimate count = CVaR[n, 1 - 1e-9] within 0.1%
#? high = 38.79900751
#? shortfall = 40.07795225
#? low = -7.171402474
#? count = 18.65560413
