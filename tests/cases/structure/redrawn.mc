# Elements that a scenario redraws stay coupled.
for i in 1..3 { c[i] ~ Normal(0, 1) }
couple c with GaussianCopula(0.5)
scenario one { c[2] ~ Normal(0, 2) }
scenario late { for i in 2..3 { c[i] ~ Normal(0, 2) } }
estimate spread = Var[sum(c)] within 1%
#? spread = 6
#? spread@one = 11
#? spread@late = 17

# Two loops with the same joint locals draw apart in a scenario too.
for t in 1..3 { (a, b) ~ MultiNormal([0, 0], [[1, 0], [0, 1]]); p[t] = a * b }
for t in 1..3 { (a, b) ~ MultiNormal([0, 0], [[1, 0], [0, 1]]); q[t] = a * b }
scenario tied { (a, b) ~ MultiNormal([0, 0], [[1, 0.5], [0.5, 1]]) }
estimate apart = Var[sum(p) - sum(q)] within 1%
#? apart = 6
#? apart@tied = 7.5
