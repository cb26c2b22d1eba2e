# Each margin changes slope, so the steeper start leads to the lesser region.
x1 ~ Normal(0, 1); x2 ~ Normal(0, 1)
a = if x1 <= 3.5 then 0.85 - 0.1*x1 else 4 - x1
b = if x2 <= 2 then 2.3 - x2 else 0.5 - 0.1*x2
estimate p = P[min(a, b) < 0] within 1%
#? p = 3.195788433e-05
