x ~ Normal(0, 1)
estimate E[x given x > 0]
#> model.mc:2:14: error: unexpected `given`
#>    2 | estimate E[x given x > 0]
#>      |              ^^^^^
#>   help: a condition follows `|`, as in `E[y | x > 2]`
