# Twenty-five tails in a row, in a loop with no end.
for i in 1..inf { heads[i] ~ Bernoulli(0.5) } until heads[i] == 1
estimate p = P[len(heads) > 25] within 2%
#? p = 2.980232239e-08
