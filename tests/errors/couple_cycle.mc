a ~ Uniform(0, 1); b ~ Uniform(0, 1); c ~ Uniform(0, 1); d ~ Uniform(0, 1)
couple a, b with GaussianCopula(c)
couple c, d with GaussianCopula(a)
#> model.mc:2:1: error: this copula depends on itself, through another
#>    2 | couple a, b with GaussianCopula(c)
#>      | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: a copula's parameters cannot depend on what it couples
