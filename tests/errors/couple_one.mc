x ~ Normal(0, 1)
couple x with GaussianCopula(0.5)
#> model.mc:2:1: error: `couple` joins from 2 to 2,000 variables, not 1
#>    2 | couple x with GaussianCopula(0.5)
#>      | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: list the variables, or name one array of them
