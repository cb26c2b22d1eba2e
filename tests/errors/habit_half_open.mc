x ~ Normal(0, 1) truncated [0, inf)
#> model.mc:1:35: error: expected `]` before this `)`
#>    1 | x ~ Normal(0, 1) truncated [0, inf)
#>      |                                   ^
#>   help: bounds take square brackets at both ends, `inf` too: `[0, inf]`
