x ~ Normal(0, 1)
y = |x|
#> model.mc:2:5: error: unexpected `|`
#>    2 | y = |x|
#>      |     ^
#>   help: write `abs(x)` or `a or b`; `|` starts a query's condition, as in `E[y | x > 2]`
