f(2) = 3
#> model.mc:1:3: error: expected a name here
#>    1 | f(2) = 3
#>      |   ^
#>   help: a function is defined as `f(a, b) = ...`, and an element as `a[i] = ...`
