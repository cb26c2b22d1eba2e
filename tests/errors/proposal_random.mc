for i in 1..2 { y[i] ~ Normal(0, 1); z[i] ~ Normal(0, 1) }
estimate P[z[1] > 4] importance(z[i] ~ Normal(y[i], 1))
#> model.mc:2:40: error: a proposal cannot depend on what a loop draws or carries
#>    2 | estimate P[z[1] > 4] importance(z[i] ~ Normal(y[i], 1))
#>      |                                        ^^^^^^^^^^^^^^^
#>   help: use a list, data, or a formula of the index
