x ~ Normal(0, 1)
y = if x > 0 then 1
#> model.mc:2:19: error: the statement is unfinished after `1`
#>    2 | y = if x > 0 then 1
#>      |                   ^
#>   help: a choice is an expression: `y = if x > 0 then a else b`
