x ~ Normal(0, 1)
estimate quantile(x, 0.99)
#> model.mc:2:19: error: `quantile` takes a distribution first
#>    2 | estimate quantile(x, 0.99)
#>      |                   ^
#>   help: write `quantile(Normal(0, 1), ...)`, or the query `Quantile[x, p]`
