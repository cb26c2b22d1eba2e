x ~ Normal(0, 1)
y ~ Normal(0, 1); z ~ Normal(0, 1)
couple x, y with GaussianCopula(0.5)
couple y, z with GaussianCopula(0.5)
#> model.mc:4:8: error: `y` is already coupled, on line 3
#>    4 | couple y, z with GaussianCopula(0.5)
#>      |        ^
#>   help: list all the dependent variables in one `couple`, with a matrix if need be
