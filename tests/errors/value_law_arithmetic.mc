x ~ 2 * Normal(0, 1)
#> model.mc:1:9: error: expected a number, but this is a distribution
#>    1 | x ~ 2 * Normal(0, 1)
#>      |         ^^^^^^^^^^^^
#>   help: draw it first, with `x ~ ...`, and use `x`; `Mixture` chooses among distributions
