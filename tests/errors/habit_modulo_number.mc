y = 5 % 2
#> model.mc:1:9: error: unexpected `2`
#>    1 | y = 5 % 2
#>      |         ^
#>   help: write `mod(a, b)` for a remainder; `%` only follows a number, as in `5%`
