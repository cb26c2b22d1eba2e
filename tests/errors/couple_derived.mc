x ~ Normal(0, 1)
y = 2 * x
couple x, y with GaussianCopula(0.5)
#> model.mc:3:11: error: `y` is not drawn with `~`, so it cannot be coupled
#>    3 | couple x, y with GaussianCopula(0.5)
#>      |           ^
#>   help: couple the variables that it is computed from
