# Three parallel pairs in series.
for i in 1..6 { t[i] ~ Exponential(i * 1e-4) }
down(i) = t[i] < 1
estimate p = P[down(1) and down(2) or down(3) and down(4) or down(5) and down(6)] within 1%
#? p = 4.397900175e-07
