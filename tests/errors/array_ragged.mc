k ~ DiscreteUniform(1, 2); y = [[1, 2], [3]][k][1]
#> model.mc:1:32: error: an index that varies needs a list of numbers, or of rows of one length
#>    1 | k ~ DiscreteUniform(1, 2); y = [[1, 2], [3]][k][1]
#>      |                                ^^^^^^^^^^^^^^^^
#>   help: to choose among distributions, use `Mixture([...], weights)`
