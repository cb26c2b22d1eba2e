# Defaults that share one factor; value by quadrature.
y ~ Normal(0, 1)
for i in 1..100 { own ~ Normal(0, 1); fails[i] = 0.3*y + sqrt(0.91)*own > 2.5 }
estimate p = P[sum(fails) >= 20] within 2%
#? p = 1.861321803e-07
