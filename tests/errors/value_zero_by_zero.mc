a = 0; x ~ Normal(a / a, 1)
#> model.mc:1:19: error: `0 / 0` is undefined
#>    1 | a = 0; x ~ Normal(a / a, 1)
#>      |                   ^^^^^
#>   help: keep it out of the result with `if`
