# Near the least probability that a double holds.
x1 ~ Normal(0, 1); x2 ~ Normal(0, 1)
estimate p = P[x1 + x2 > 48] within 2%
#? p = 8.244912916e-253
