x ~ Normal(0, 1)
estimate P[x = 2]
#> model.mc:2:12: error: `=` does not compare
#>    2 | estimate P[x = 2]
#>      |            ^^^^^
#>   help: write `==`
