x ~ Normal(0, 1)
estimate E[x] within 0
#> model.mc:2:22: error: `within` must be positive, but is 0
#>    2 | estimate E[x] within 0
#>      |                      ^
#>   help: write `within 0.01`, or `within 1%` of the value
