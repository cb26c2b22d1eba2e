x ~ Normal(0, 1)
estimate mean(x)
#> model.mc:2:10: error: `mean` takes several numbers, an array or a generator
#>    2 | estimate mean(x)
#>      |          ^^^^^^^
#>   help: an expectation is `E[x]`
