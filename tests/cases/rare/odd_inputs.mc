# A mixture with a far bump, and a table with rare entries.
a ~ Mixture([Normal(0, 1), Normal(12, 1)], [1 - 1e-7, 1e-7])
b ~ Discrete([0, 5, 100], [1, 1e-4, 1e-9])
estimate far_bump = P[a > 13] within 1%
estimate table = P[b + a > 9] within 1%
#? far_bump = 1.586552539e-08
#? table = 1.040317308e-07
