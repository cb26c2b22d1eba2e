for i in 1..3 { z[i] ~ Normal(0, 1) }
estimate P[z[1] > 4] importance(z[1] ~ Normal(4, 1))
#> model.mc:2:33: error: a proposal cannot single out one pass of a loop
#>    2 | estimate P[z[1] > 4] importance(z[1] ~ Normal(4, 1))
#>      |                                 ^^^^
#>   help: write `z[i] ~ ...`, where the parameters may depend on `i`
