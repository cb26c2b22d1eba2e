# The worst days of a portfolio of 100 million in three assets that tend to crash together.
# Shows a Student copula, value at risk, expected shortfall, and a loss far in the tail.

shares ~ StudentT(5, scale=1.0%)
bonds ~ StudentT(5, scale=0.3%)
property ~ StudentT(5, scale=0.7%)
couple shares, bonds, property with StudentCopula([[1, 0.2, 0.6],
                                                   [0.2, 1, 0.3],
                                                   [0.6, 0.3, 1]], df=5)

loss = -(50 * shares + 30 * bonds + 20 * property)

estimate value_at_risk = Quantile[loss, 99%] within 1%
estimate shortfall = CVaR[loss, 97.5%] within 1%
estimate ruin = P[loss > 10] within 2%
