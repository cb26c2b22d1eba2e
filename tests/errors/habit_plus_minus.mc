x = 10 ± 2
#> model.mc:1:8: error: unexpected `±`
#>    1 | x = 10 ± 2
#>      |        ^
#>   help: give an uncertain value a distribution: `x ~ Normal(10, 2)`
