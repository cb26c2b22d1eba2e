flag = True
#> model.mc:1:8: error: `True` is not defined
#>    1 | flag = True
#>      |        ^^^^
#>   help: write `1`
