a = 1
scenario s { a = 2; a = 3 }
#> model.mc:2:21: error: `a` is replaced twice
#>    2 | scenario s { a = 2; a = 3 }
#>      |                     ^
#>   help: remove one
