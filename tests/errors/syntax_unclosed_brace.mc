for i in 1..3 { a[i] = i
#> model.mc:1:15: error: this `{` is never closed
#>    1 | for i in 1..3 { a[i] = i
#>      |               ^
#>   help: add the matching `}`
