# Fifty equal loans whose defaults are linked through the state of the economy.
# Shows a one-factor Gaussian model, a conditional query, and a discrete outcome.

loans = 50; default_rate = 2%; correlation = 0.2
threshold = quantile(Normal(0, 1), default_rate)

economy ~ Normal(0, 1)
for i in 1..loans {
  luck ~ Normal(0, 1)
  fails[i] = sqrt(correlation) * economy + sqrt(1 - correlation) * luck < threshold
}
defaults = sum(fails)

estimate ten_or_more = P[defaults >= 10] within 2%
estimate in_a_slump = E[defaults | economy < -2] within 1%
describe defaults samples 1e6
