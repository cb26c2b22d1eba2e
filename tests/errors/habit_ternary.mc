x ~ Normal(0, 1)
y = x > 0 ? 1 : 0
#> model.mc:2:11: error: unexpected `?`
#>    2 | y = x > 0 ? 1 : 0
#>      |           ^
#>   help: a choice is an expression: `y = if x > 0 then a else b`
