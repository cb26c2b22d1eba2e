# Thirty rare losses of different sizes; value by convolution.
for i in 1..30 { b[i] ~ Bernoulli(0.003 / i) }
estimate p = P[sum(i * b[i] for i in 1..30) > 70] within 2%
#? p = 3.730326136e-10
