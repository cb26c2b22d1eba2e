r[0] = 0
for t in 1..3 {
  r[t] = r[t-1] + 0.1; a ~ Normal(0, 1); b ~ Normal(0, 1)
  couple a, b with GaussianCopula(r[t])
}
#> model.mc:4:20: error: a copula's parameter cannot come from a recurrence or an inner loop
#>    4 |   couple a, b with GaussianCopula(r[t])
#>      |                    ^^^^^^^^^^^^^^^^^^^^
#>   help: use a constant, data, or a formula of the same pass
