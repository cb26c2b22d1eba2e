x ~ Normal(0, 1)
estimate 4P[x > 0]
#> model.mc:2:11: error: unexpected `P`
#>    2 | estimate 4P[x > 0]
#>      |           ^
#>   help: write `*` to multiply
