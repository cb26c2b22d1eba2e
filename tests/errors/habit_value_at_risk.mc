x ~ Normal(0, 1)
estimate VaR[x, 0.99]
#> model.mc:2:10: error: `Var` takes 1 argument, not 2
#>    2 | estimate VaR[x, 0.99]
#>      |          ^^^^^^^^^^^^
#>   help: write `Var[y]`; a value at risk is `Quantile[y, p]`
