# Each element has its own proposal. The weighted sum has variance 30 * 31 * 61 / 6 = 9455.
for i in 1..30 { z[i] ~ Normal(0, 1) }
score = sum(i * z[i] for i in 1..30) / sqrt(9455)
estimate far = P[score > 5] importance(z[i] ~ Normal(5 * i / sqrt(9455), 1)) samples 1e5
#? far = 2.866515719e-7

# The curve's loop is as long as the array's, and the proposal still follows the array's index.
for i in 1..2 { w[i] ~ Normal(0, 1) }
for k in 1..2 { estimate above[k] = P[w[2] > 2 * k] importance(w[i] ~ Normal(2 * k * (i - 1), 1)) samples 1e5 }
#? above[1] = 0.02275013195
#? above[2] = 3.167124183e-5
