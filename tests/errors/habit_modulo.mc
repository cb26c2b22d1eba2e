x ~ Normal(0, 1)
y = x % 2
#> model.mc:2:7: error: unexpected `%`
#>    2 | y = x % 2
#>      |       ^
#>   help: write `mod(a, b)` for a remainder; `%` only follows a number, as in `5%`
