demand = 3
y = 2 * demnad
#> model.mc:2:9: error: `demnad` is not defined
#>    2 | y = 2 * demnad
#>      |         ^^^^^^
#>   help: did you mean `demand`?
