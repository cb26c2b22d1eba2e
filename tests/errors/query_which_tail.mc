x ~ Normal(0, 1)
estimate CVaR[x, 0.05]
#> model.mc:2:18: error: `CVaR` at level 0.05 could mean either tail
#>    2 | estimate CVaR[x, 0.05]
#>      |                  ^^^^
#>   help: add `tail="lower"` for the mean below that quantile, or `tail="upper"`
