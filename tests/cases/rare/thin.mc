# Regions far narrower than the distribution.
x1 ~ Normal(0, 1); x2 ~ Normal(0, 1)
estimate slab = P[abs(x1 - x2) < 1e-6] within 1%
estimate window = P[4 < x1 < 4.001] within 1%
estimate disc = P[(x1 - 3)^2 + (x2 + 2)^2 < 1e-4] within 1%
#? slab = 5.641895835e-07
#? window = 1.335628996e-07
#? disc = 7.518229608e-08
