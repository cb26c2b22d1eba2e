x ~ Normal(0, 1)
estimate E[(x - E[x])^2]
#> model.mc:2:17: error: queries do not nest
#>    2 | estimate E[(x - E[x])^2]
#>      |                 ^^^^
#>   help: combine them outside the brackets, as in `E[x^2] - E[x]^2`
