# A margin that jumps; value by quadrature.
x1 ~ Normal(10, 0.5); x2 ~ Normal(0, 1); x3 ~ Normal(4, 1)
g = if x3 <= 5 then x1 - x2 - x3 else x3 - x2
estimate p = P[g < 0] within 1%
#? p = 2.690843952e-07
