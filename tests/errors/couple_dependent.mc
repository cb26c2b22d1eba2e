x ~ Normal(0, 1)
y ~ Normal(x, 1)
couple x, y with GaussianCopula(0.5)
#> model.mc:3:18: error: `x` is coupled, but another coupled variable depends on it
#>    3 | couple x, y with GaussianCopula(0.5)
#>      |                  ^^^^^^^^^^^^^^^^^^^
#>   help: couple the independent parts, and compute the rest from them with `=`
