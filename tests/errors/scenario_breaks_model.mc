k = 1; a = [1, 2]
estimate E[a[k]]
scenario s { k = 3 }
#> model.mc:2:12: error: index 3 is out of range for `a`, which has 1..2, in the scenario `s`
#>    2 | estimate E[a[k]]
#>      |            ^^^^
#>   help: `len(a)` is the number of elements
