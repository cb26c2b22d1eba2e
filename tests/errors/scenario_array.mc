for i in 1..3 { c[i] ~ Normal(1, 1) }
scenario known { c = [1, 2, 3] }
#> model.mc:2:18: error: `c` is filled element by element, so an array cannot replace it, in the scenario `known`
#>    2 | scenario known { c = [1, 2, 3] }
#>      |                  ^^^^^^^^^^^^^
#>   help: replace its elements, as in `c[i] = [1, 2, 3][i]`
