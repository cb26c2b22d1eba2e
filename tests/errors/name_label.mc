x ~ Normal(0, 1)
estimate m = E[x]
estimate 2 * m
#> model.mc:3:14: error: `m` is not defined
#>    3 | estimate 2 * m
#>      |              ^
#>   help: `m` only labels a result; write its formula again here
