y = 1
until y > 0
#> model.mc:2:1: error: `until` must follow a loop's closing `}`
#>    2 | until y > 0
#>      | ^^^^^
#>   help: write `for k in 1..inf { ... } until CONDITION`
