x ~ 2 + 3
#> model.mc:1:5: error: expected a distribution, but this is a number
#>    1 | x ~ 2 + 3
#>      |     ^^^^^
#>   help: write a family such as `Normal(0, 1)`; a formula is defined with `=`, not `~`
