# An Asian call, which pays on the share's average price over a year of weekly closes.
# Shows a path built step by step, and a price asked for to a stated precision.

spot = 100; strike = 100; rate = 4%; volatility = 25%
steps = 52; dt = 1 / steps

s[0] = spot
for t in 1..steps {
  z ~ Normal(0, 1)
  s[t] = s[t-1] * exp((rate - volatility^2 / 2) * dt + volatility * sqrt(dt) * z)
}
payoff(average) = exp(-rate) * max(average - strike, 0)

estimate price = E[payoff(mean(s[1..steps]))] within 0.01

# On the geometric average, the price has a closed form to compare with.
estimate geometric = E[payoff(exp(mean(log(s[t]) for t in 1..steps)))] within 0.01
