# A product with two most likely points close together; value by quadrature.
x1 ~ Normal(78064, 11710); x2 ~ Normal(0.0104, 0.00156)
estimate p = P[x1 * x2 < 146.14] within 1%
#? p = 1.453294655e-07
