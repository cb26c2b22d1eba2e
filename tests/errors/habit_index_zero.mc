a = [1, 2, 3]
estimate E[a[0]]
#> model.mc:2:12: error: index 0 is out of range for `a`, which has 1..3
#>    2 | estimate E[a[0]]
#>      |            ^^^^
#>   help: lists and data start at 1
