x ~ Normal(0, 1)
y ~ Normal(0, 1)
couple x, y with Clayton(2)
#> model.mc:3:18: error: expected a copula
#>    3 | couple x, y with Clayton(2)
#>      |                  ^^^^^^^^^^
#>   help: did you mean `ClaytonCopula`?
