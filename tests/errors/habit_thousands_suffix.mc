cost = 10k
#> model.mc:1:10: error: unexpected `k`
#>    1 | cost = 10k
#>      |          ^
#>   help: write `*` to multiply by `k`, or `e3`, `e6` for thousands and millions
