y = sum(1..3)
#> model.mc:1:9: error: a range is not a value
#>    1 | y = sum(1..3)
#>      |         ^^^^
#>   help: use it in a loop, a slice `a[1..3]` or a generator
