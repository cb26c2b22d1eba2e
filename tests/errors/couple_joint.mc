x ~ Normal(0, 1)
(a, b) ~ Dirichlet([1, 1])
couple x, a with GaussianCopula(0.5)
#> model.mc:3:11: error: `a` is part of a joint draw already
#>    3 | couple x, a with GaussianCopula(0.5)
#>      |           ^
#>   help: draw each component from its own family, then couple them all
