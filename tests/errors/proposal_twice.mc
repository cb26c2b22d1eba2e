x ~ Normal(0, 1)
estimate P[x > 4] importance(x ~ Normal(4, 1), x ~ Normal(3, 1))
#> model.mc:2:48: error: `x` has two proposals
#>    2 | estimate P[x > 4] importance(x ~ Normal(4, 1), x ~ Normal(3, 1))
#>      |                                                ^^^^^^^^^^^^^^^^
#>   help: remove one
