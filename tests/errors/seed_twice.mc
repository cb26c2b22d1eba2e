seed 1
seed 2
#> model.mc:2:1: error: the seed is already set on line 1
#>    2 | seed 2
#>      | ^^^^^^
#>   help: remove one
