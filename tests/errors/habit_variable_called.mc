x ~ Normal(0, 1)
y = x(1 + x)
#> model.mc:2:5: error: `x` is a number, not a function
#>    2 | y = x(1 + x)
#>      |     ^
#>   help: to multiply, write `x * (...)`
