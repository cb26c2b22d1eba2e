x ~ density x^2
#> model.mc:1:15: error: the statement is unfinished after `2`
#>    1 | x ~ density x^2
#>      |               ^
#>   help: a density needs its range: `x ~ density x^2 on [0, 1]`
