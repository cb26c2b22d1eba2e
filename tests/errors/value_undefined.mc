y = log(-1)
estimate E[y]
#> model.mc:1:5: error: `log(-1)` is undefined
#>    1 | y = log(-1)
#>      |     ^^^^^^^
#>   help: keep it out of the result with `if`
