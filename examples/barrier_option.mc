# A down-and-out call, which dies if the share ever touches the barrier.
# Shows two arrays in one recurrence, and a scenario priced on the same paths.

spot = 100; strike = 100; barrier = 85; rate = 4%; volatility = 25%
steps = 12; dt = 1 / steps

# The chance that a path from a to b stayed above the barrier in between (a Brownian bridge).
# With it, twelve steps price a barrier that is watched continuously.
above(s) = max(log(s / barrier), 0)
survives(a, b) = 1 - exp(-2 * above(a) * above(b) / (volatility^2 * dt))

s[0] = spot; alive[0] = 1
for t in 1..steps {
  z ~ Normal(0, 1)
  s[t] = s[t-1] * exp((rate - volatility^2 / 2) * dt + volatility * sqrt(dt) * z)
  alive[t] = alive[t-1] * survives(s[t-1], s[t])
}

scenario tighter { barrier = 90 }

estimate price = E[exp(-rate) * last(alive) * max(last(s) - strike, 0)] within 0.02
estimate knocked_out = E[1 - last(alive)] within 0.002
