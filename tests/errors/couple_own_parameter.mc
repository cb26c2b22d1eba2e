x ~ Normal(0, 1)
y ~ Uniform(0, 1)
couple x, y with GaussianCopula(y)
#> model.mc:3:18: error: `y` is coupled, but the copula depends on it
#>    3 | couple x, y with GaussianCopula(y)
#>      |                  ^^^^^^^^^^^^^^^^^
#>   help: couple the independent parts, and compute the rest from them with `=`
