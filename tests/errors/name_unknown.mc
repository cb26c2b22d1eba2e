y = 2 * speed
#> model.mc:1:9: error: `speed` is not defined
#>    1 | y = 2 * speed
#>      |         ^^^^^
#>   help: define it before this line, with `speed = ...` or `speed ~ ...`
