# How many coats to order for one season, when those left over are sold off at a loss.
# Shows choices compared on the same simulated seasons, so that small differences are clear.

order = 500
price = 120; cost = 70; clearance = 40

demand ~ LogNormal(mean=500, sd=150)
sold = min(demand, order)
profit = price * sold + clearance * (order - sold) - cost * order

scenario fewer { order = 450 }
scenario more { order = 525 }
scenario many { order = 600 }

estimate expected_profit = E[profit]
estimate sold_out = P[demand > order]
