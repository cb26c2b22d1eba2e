x ~ Normal(0, 1)
estimat E[x]
#> model.mc:2:1: error: a statement cannot start with `estimat`
#>    2 | estimat E[x]
#>      | ^^^^^^^
#>   help: did you mean `estimate`?
