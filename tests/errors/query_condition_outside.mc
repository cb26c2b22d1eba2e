x ~ Normal(0, 1)
estimate E[x] | x > 0
#> model.mc:2:17: error: a condition goes inside the brackets
#>    2 | estimate E[x] | x > 0
#>      |                 ^^^^^
#>   help: write `E[y | x > 2]`
