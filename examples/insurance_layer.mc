# A reinsurance layer of 4 million above 1 million on each claim. Amounts are in millions.
# Shows a sum over a random number of claims, and measures of its tail.

retention = 1; cover = 4

claims ~ Poisson(6)
for i in 1..claims {
  size ~ Pareto(scale=0.5, shape=1.8)
  ceded[i] = clamp(size - retention, 0, cover)
}
annual = sum(ceded)

estimate expected_loss = E[annual] within 0.5%
estimate clean_year = P[annual == 0] within 0.5%
estimate one_in_200 = Quantile[annual, 99.5%] within 1%
estimate shortfall = CVaR[annual, 99%] within 1%
