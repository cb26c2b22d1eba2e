# Each scenario fails in its own region.
capacity = 12
load ~ Gumbel(2, 0.5); strength ~ Normal(capacity, 1)
estimate p = P[load > strength] within 1%
scenario stronger { capacity = 16 }
scenario uneven { strength ~ Normal(20, 3) }
#? p = 1.522997341e-08
#? p@stronger = 5.109089027e-12
#? p@uneven = 8.029978007e-09
