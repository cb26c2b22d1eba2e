x ~ Normal(0, 1) truncated [0, 1,5]
#> model.mc:1:28: error: expected two bounds, not 3
#>    1 | x ~ Normal(0, 1) truncated [0, 1,5]
#>      |                            ^^^^^^^^
#>   help: write `[low, high]`, with `-inf` or `inf` for an open end and a point for decimals
