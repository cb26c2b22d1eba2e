a = [1, 2, 3]
estimate E[a[1.5]]
#> model.mc:2:14: error: an index must be a whole number, but is 1.5
#>    2 | estimate E[a[1.5]]
#>      |              ^^^
#>   help: use `round` or `floor`
