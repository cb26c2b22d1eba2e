x ~ Normal(0, 1)
if x > 0 { y = 1 }
#> model.mc:2:8: error: the statement is unfinished after `0`
#>    2 | if x > 0 { y = 1 }
#>      |        ^
#>   help: a choice is an expression: `y = if x > 0 then a else b`
