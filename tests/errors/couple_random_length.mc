n ~ Poisson(3)
for i in 1..n { a[i] ~ Normal(0, 1) }
couple a with GaussianCopula(0.5)
#> model.mc:3:8: error: `a` is too long to couple, or of random length
#>    3 | couple a with GaussianCopula(0.5)
#>      |        ^
#>   help: fill it with a loop of constant bounds and at most 2,000 passes
