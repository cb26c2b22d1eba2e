x ~ Normal(0, 1)
estimate P[!(x > 0)]
#> model.mc:2:12: error: unexpected `!`
#>    2 | estimate P[!(x > 0)]
#>      |            ^
#>   help: write `not x` for negation, or `gamma(n + 1)` for a factorial
