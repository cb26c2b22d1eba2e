x ~ Normal(0, 1)
y = exp(x | x > 0)
#> model.mc:2:13: error: `exp` takes no condition
#>    2 | y = exp(x | x > 0)
#>      |             ^^^^^
#>   help: write `abs(x)` or `a or b`; a condition belongs to a query: `E[y | x > 2]`
