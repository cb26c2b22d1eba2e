in = 3
#> model.mc:1:1: error: `in` is a reserved word
#>    1 | in = 3
#>      | ^^
#>   help: choose another name
