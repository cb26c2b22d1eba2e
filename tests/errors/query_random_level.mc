x ~ Normal(0, 1)
estimate Quantile[x, x]
#> model.mc:2:22: error: the level must be a constant
#>    2 | estimate Quantile[x, x]
#>      |                      ^
#>   help: it cannot depend on a random variable, a query or the pass of a loop
