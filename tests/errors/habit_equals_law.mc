x = Normal(0, 1)
#> model.mc:1:5: error: `=` cannot name a distribution
#>    1 | x = Normal(0, 1)
#>      |     ^^^^^^^^^^^^
#>   help: write `x ~ ...` to draw from it
