a = [1, 2, 3]
estimate E[sum(a[2..4])]
#> model.mc:2:12: error: index 4 is out of range for `a`, which has 1..3
#>    2 | estimate E[sum(a[2..4])]
#>      |            ^^^^^^^^^^^^
#>   help: `len(a)` is the number of elements
