# A walk that drifts away from its barrier; value by repeated quadrature.
s[0] = 0
for t in 1..100 { x ~ Normal(-0.5, 1); s[t] = s[t-1] + x } until s[t] > 15
estimate p = P[last(s) > 15] within 2%
#? p = 1.713971897e-07
