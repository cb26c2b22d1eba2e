# A series system of a bump and a hyperbola; value by quadrature.
x1 ~ Normal(0, 1); x2 ~ Normal(0, 1)
g = min(4 - x2 + exp(-0.1*x1^2) + (0.2*x1)^4, 12.5 - x1*x2)
estimate p = P[g < 0] within 1%
#? p = 8.97655622e-07
