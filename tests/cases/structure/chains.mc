# Lindley's recursion for an M/M/1 queue at half load.
wait[1] = 0
for i in 2..150 { service ~ Exp(2); gap ~ Exp(1); wait[i] = max(0, wait[i-1] + service - gap) }
estimate queue = E[last(wait)] within 2%
#? queue = 0.5

# Steps until a Markov chain is absorbed; the matrix is called P.
P = [[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0, 1]]
state[0] = 1
for t in 1..inf { state[t] ~ Discrete([1, 2, 3], P[state[t-1]]) } until state[t] == 3
estimate steps = E[len(state) - 1] within 1%
#? steps = 8

# The gambler's ruin from 3 with a goal of 10, and the length of a winning game.
purse[0] = 3
for t in 1..inf { won ~ Bernoulli(0.5); purse[t] = purse[t-1] + 2 * won - 1 } until mod(purse[t], 10) == 0
estimate wins = P[last(purse) == 10] within 1%
estimate game = E[len(purse) - 1 | last(purse) == 10] within 1%
#? wins = 0.3
#? game = 30.3333333333

# A branching process.
size[0] = 1
for g in 1..4 { for i in 1..size[g-1] { young[i] ~ Poisson(1.2) }; size[g] = sum(young) }
estimate family = E[last(size)] within 1%
#? family = 2.0736
