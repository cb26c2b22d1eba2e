# A convex boundary with a flat middle; value by quadrature.
x1 ~ Normal(10, 3); x2 ~ Normal(10, 3)
estimate p = P[4.5 - 0.2357*(x1 - x2) + 0.00463*(x1 + x2 - 20)^4 < 0] within 1%
#? p = 1.410293547e-06
