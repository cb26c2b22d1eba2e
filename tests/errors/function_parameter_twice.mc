f(a, a) = a
#> model.mc:1:6: error: `a` is given twice
#>    1 | f(a, a) = a
#>      |      ^
#>   help: rename one
