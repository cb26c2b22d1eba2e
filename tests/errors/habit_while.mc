while x < 3 { y = 1 }
#> model.mc:1:1: error: a statement cannot start with `while`
#>    1 | while x < 3 { y = 1 }
#>      | ^^^^^
#>   help: write `for k in 1..inf { ... } until CONDITION`
