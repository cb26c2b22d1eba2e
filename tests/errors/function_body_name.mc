f(x) = x + rate
#> model.mc:1:12: error: `rate` is not defined
#>    1 | f(x) = x + rate
#>      |            ^^^^
#>   help: define it before this line, with `rate = ...` or `rate ~ ...`
