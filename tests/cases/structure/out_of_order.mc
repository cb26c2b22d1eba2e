# A reserve by backward induction: 1 + 1/2 + ... + 1/16.
reserve[5] = 0
for k in 1..5 { claim ~ Exponential(1); reserve[5-k] = claim + reserve[6-k] / 2 }
estimate today = E[reserve[0]]
#? today = 1.9375

# Strokes in pairs, each second one undoing half of the first.
x[0] = 0
for i in 1..3 { z ~ Normal(0, 1); x[2*i-1] = x[2*i-2] + z; x[2*i] = x[2*i-1] - z / 2 }
estimate strokes = Var[x[5]]
#? strokes = 1.5

# The gaps between arrivals 2 and n - 1: E[max(n - 3, 0)] = 2 + 25.5 exp(-5).
n ~ Poisson(5)
arrival[0] = 0
for j in 1..n { gap ~ Exponential(1); arrival[j] = arrival[j-1] + gap }
estimate middle = E[sum(arrival[j] - arrival[j-1] for j in 3..n-1)]
#? middle = 2.17181764848
