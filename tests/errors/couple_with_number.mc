x ~ Normal(0, 1); y ~ Normal(0, 1)
couple x, y with 0.5
#> model.mc:2:18: error: expected a copula
#>    2 | couple x, y with 0.5
#>      |                  ^^^
#>   help: write `GaussianCopula(0.5)`
