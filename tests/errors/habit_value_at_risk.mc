x ~ Normal(0, 1)
estimate VaR[x]
estimate VaR = Quantile[x, 0.99] + var[x] + VAR[x]
#> model.mc:2:10: error: `VaR` would be read as `Var`, the variance
#>    2 | estimate VaR[x]
#>      |          ^^^
#>   help: write `Quantile[x, 0.99]` for value at risk, or `Var[x]` for the variance
