# The contingency that a project needs, in thousands, from the risks listed in a spreadsheet.
# Shows columns read from a CSV file.

chance = data("risk_register.csv", "Chance")
low = data("risk_register.csv", "Low")
likely = data("risk_register.csv", "Likely")
high = data("risk_register.csv", "High")

for i in 1..len(chance) {
  happens ~ Bernoulli(chance[i])
  impact ~ PERT(low[i], likely[i], high[i])
  cost[i] = happens * impact
}
total = sum(cost)

estimate contingency = Quantile[total, 80%] within 0.5%
describe total samples 1e6
