# A complement, a ratio of rare events, and a rare one beside a common one.
z ~ Normal(0, 1); x ~ Exponential(1)
estimate complement = 1 - P[z < 6] within 1%
estimate ratio = P[z > 7] / P[z < -6] within 1%
estimate mixed = P[z > 6] * E[x + z] within 1%
#? complement = 9.86587645e-10
#? ratio = 0.001297211201
#? mixed = 9.86587645e-10
