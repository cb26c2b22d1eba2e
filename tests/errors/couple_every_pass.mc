x ~ Normal(0, 1)
for i in 1..3 { z ~ Normal(0, 1); couple x, z with GaussianCopula(0.5) }
#> model.mc:2:42: error: `x` could be coupled more than once
#>    2 | for i in 1..3 { z ~ Normal(0, 1); couple x, z with GaussianCopula(0.5) }
#>      |                                          ^
#>   help: in a loop, couple that pass's own variables; couple the others outside it
