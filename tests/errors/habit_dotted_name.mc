my.rate = 2
#> model.mc:1:1: error: a name cannot contain a dot
#>    1 | my.rate = 2
#>      | ^^^^^^^
#>   help: write `my_rate`
