# A path crosses a barrier at any of 64 steps; value by repeated quadrature.
s[0] = 100
for t in 1..64 { z ~ Normal(0, 1); s[t] = s[t-1] * exp(0.02 * z) }
estimate p = P[min(s) < 45] within 2%
#? p = 4.346366988e-07
