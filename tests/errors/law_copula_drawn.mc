x ~ GaussianCopula(0.5)
#> model.mc:1:5: error: a copula joins variables that have their own distributions
#>    1 | x ~ GaussianCopula(0.5)
#>      |     ^^^^^^^^^^^^^^^^^^^
#>   help: write `couple x, y with GaussianCopula(...)` after drawing `x` and `y`
