x ~ Normal(0, 1)
estimate P[x]
#> model.mc:2:12: error: expected an event, but this is a continuous variable
#>    2 | estimate P[x]
#>      |            ^
#>   help: compare it with something: `x > 0`
