x ~ Normal(0, 1)
E[x]
#> model.mc:2:1: error: this value is not used for anything
#>    2 | E[x]
#>      | ^^^^
#>   help: put `estimate` before it
