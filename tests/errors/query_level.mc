x ~ Normal(0, 1)
estimate Quantile[x, 95]
#> model.mc:2:22: error: the level must lie between 0 and 1, but is 95
#>    2 | estimate Quantile[x, 95]
#>      |                      ^^
#>   help: write `95%`
