y == 3
#> model.mc:1:1: error: this value is not used for anything
#>    1 | y == 3
#>      | ^^^^^^
#>   help: `==` compares; define a name with `=`
