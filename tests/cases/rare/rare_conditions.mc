# Statistics under a rare condition; the probability by quadrature.
x1 ~ Normal(0, 1); x2 ~ Normal(0, 1)
y = (x1 + x2) / sqrt(2)
estimate spread = Var[y | y > 6] within 1%
estimate cause = E[x1 | y > 6] within 1%
estimate against = P[x1 < 1 | y > 6] within 1%
estimate middle = Median[y | y > 6] within 0.1%
#? spread = 0.02398763679
#? cause = 4.354704811
#? against = 1.270327521e-06
#? middle = 6.111565062
