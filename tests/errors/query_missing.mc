x ~ Normal(0, 1)
estimate x + 1
#> model.mc:2:10: error: `x` is random, but outside any query
#>    2 | estimate x + 1
#>      |          ^^^^^
#>   help: ask for `E[...]` of a value or `P[...]` of an event, or use `describe`
