y = ½
#> model.mc:1:5: error: unexpected character `½` (vulgar fraction one half)
#>    1 | y = ½
#>      |     ^
#>   help: write a fraction with `/`, as in `1/2`
