x = 1
x = 2
#> model.mc:2:1: error: `x` is already defined on line 1
#>    2 | x = 2
#>      | ^
#>   help: a name has one value in each sample: choose another, or use a `scenario`
